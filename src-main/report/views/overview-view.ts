import { liveObjects } from '../../analysis/objects.ts';
import { runtimesOf } from '../../analysis/runtimes/in-use.ts';
import { accParts } from '../../analysis/runtimes/openacc.ts';
import { builtWith } from '../../analysis/toolchains/built-with.ts';
import { groupBy } from '../../base/collections.ts';
import { isGccAccCall } from '../../facts/openacc.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { OverviewView } from '../data/overview.ts';
import { numbersOf } from './lens-view.ts';
import { isSystem } from './library-view.ts';

function compilerOf({ binary }: LoadedObject): string {
  const { compiler, release } = builtWith(binary);
  return compiler === null ? '' : [compiler, release].join(' ').trim();
}

const familyOf = ([first]: LoadedObject[]) => (first && builtWith(first.binary).compiler) ?? '';

/** A library that binds a routine of libgomp's need not use OpenACC: CUPTI only checks for it. */
function usesOpenAcc(process: Process): boolean {
  const parts = accParts(process);
  return runtimesOf(process).some(({ kind, object, callers }) => {
    const supplier = process.objects[object];
    if (kind !== 'OpenACC' || !supplier) return false;
    if (parts.get(supplier) !== 'gnu' || callers.includes(process.program.name)) return true;
    // Some releases of libgomp bind these names to themselves.
    const others = liveObjects(process).filter((each) => each !== supplier);
    return others.some(({ bindings }) =>
      bindings.reaching(supplier).some(({ name }) => isGccAccCall(name)),
    );
  });
}

export function overviewView(process: Process): OverviewView {
  const libraries = liveObjects(process).filter(
    (each) => each.role !== 'program' && !isSystem(each),
  );
  const compilers = [...groupBy(libraries, compilerOf)]
    .filter(([name]) => name !== '')
    .map(([name, objects]) => ({
      name,
      family: familyOf(objects),
      objects: numbersOf(objects),
    }))
    .sort((a, b) => b.objects.length - a.objects.length);
  const runtimes = runtimesOf(process).filter(
    ({ kind }) => kind !== 'OpenACC' || usesOpenAcc(process),
  );
  return { program: builtWith(process.program.binary), compilers, runtimes };
}
