// NVIDIA's driver has two halves: a kernel module, and libcuda.so.1, which CUDA opens with dlopen.
// The cuda-compat package holds the second half alone, of another release. Where ld.so finds that
// one first, it decides which CUDA and which PTX work, if the GPU and the module accept it.
import { dirname } from 'node:path';
import type { Unseen } from '../../../base/unseen.ts';
import {
  LIBCUDA,
  MANAGEMENT_LIBRARY,
  driverVersionIn,
  isInStubsFolder,
} from '../../../facts/cuda.ts';
import { isGeForce } from '../../../facts/gpu-names.ts';
import type { Target } from '../../../model/environment.ts';
import { unseenAmong, type LoadedObject, type Process } from '../../../model/process.ts';
import { searchFrom } from '../../../sources/ld-so/load-process.ts';
import { liveObjects, sonameOf } from '../../objects.ts';
import { deviceFilesOf } from '../files.ts';
import { parseDriver } from './target.ts';

/** It is installed beside the driver's own libcuda, and cuda-compat lacks it. */

export interface CompatDriver {
  /** The real path, and the folder that it was found in. */
  path: string;
  folder: string;
  /** From the name of the real file, as in libcuda.so.580.95.05. Null if that has none. */
  version: string | null;
  branch: number | null;
}

export interface FoundDriver {
  /** Null if the process gets the driver's own libcuda, or none. */
  compat: CompatDriver | null;
  /** Folders of the library path and of run paths that could not be looked in. */
  unseen: Unseen[];
}

function libcudaOf(process: Process, user: LoadedObject) {
  const loaded = liveObjects(process).find((object) => sonameOf(object) === LIBCUDA);
  if (loaded) return { foundAt: loaded.foundAt, unseen: [] };
  const { tried, foundAt } = searchFrom(process, LIBCUDA, user);
  const chosen = tried.filter(({ place }) => place.rule !== 'cache' && place.rule !== 'default');
  return { foundAt, unseen: unseenAmong([{ tried: chosen }]) };
}

/** `user` is an object that starts CUDA. */
export function driverFoundBy(process: Process, user: LoadedObject): FoundDriver {
  const { machine } = process;
  const { foundAt, unseen } = libcudaOf(process, user);
  if (foundAt === null) return { compat: null, unseen };
  const { path } = machine.locate(foundAt);
  const beside = machine.see(`${dirname(path)}/${MANAGEMENT_LIBRARY}`, 'file');
  if (beside.state === 'unseen') return { compat: null, unseen: [...unseen, beside.unseen] };
  if (beside.state === 'present' || isInStubsFolder(path)) return { compat: null, unseen };
  const version = driverVersionIn(path);
  const compat = { path, folder: dirname(foundAt), version, branch: parseDriver(version) };
  return { compat, unseen };
}

/** The target with the release of a cuda-compat that takes effect in place of its driver. */
export function withDriverInUse(process: Process, target: Target): Target {
  const driver = parseDriver(target.driver);
  const [user] = driver === null || isGeForce(target.gpu) ? [] : deviceFilesOf(process).objects;
  const branch = user && driverFoundBy(process, user).compat?.branch;
  return branch && branch > (driver ?? 0) ? { ...target, driver: String(branch) } : target;
}
