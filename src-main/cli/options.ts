import fs from 'node:fs';
import { atPath } from '../base/errors.ts';
import { listed } from '../base/text.ts';
import { checkHwcaps } from '../machine/cpu.ts';
import { NO_TARGET, type Environment, type Target } from '../model/environment.ts';
import {
  LOADER_VARIABLES,
  environmentFromVariables,
  parseDlopen,
  splitLibraryPath,
  splitPreload,
} from '../model/loader-variables.ts';
import { parseSavedVariables } from '../sources/saved-environment/saved-variables.ts';
import { remark } from './output.ts';

/** The options of every command that loads a program. */
export interface ProcessOptions {
  libraryPath?: string[];
  preload?: string[];
  dlopen?: string[];
  linkOrder?: string[];
  hwcaps?: string[];
  env?: string;
  inheritEnv?: boolean;
  sysroot?: string;
  snapshot?: string;
  recording?: string;
  process?: string;
  pid?: number;
  importOrder?: string[];
  gpu?: string;
  driver?: string;
  db?: string;
  json?: boolean;
}

function savedEnvironment(file: string): Partial<Environment> {
  const name = file === '-' ? 'standard input' : file;
  const text = atPath(name, () => fs.readFileSync(file === '-' ? 0 : file, 'utf8'));
  const variables = parseSavedVariables(text, name);
  if (Object.keys(variables).length === 0)
    remark(`${name} sets neither ${LOADER_VARIABLES.join(' nor ')}`);
  return environmentFromVariables(variables);
}

/** Only the parts that the options set. A flag beats `--env`, which beats `--inherit-env`. */
export function givenEnvironment(options: ProcessOptions): Partial<Environment> {
  const { libraryPath, preload, dlopen, linkOrder, hwcaps } = options;
  const commaSeparated = (lists: string[]) =>
    lists.flatMap((list) => list.split(',')).filter(Boolean);
  return {
    ...(options.inheritEnv && environmentFromVariables(process.env)),
    ...(options.env !== undefined && savedEnvironment(options.env)),
    ...(libraryPath && { libraryPath: libraryPath.flatMap(splitLibraryPath) }),
    ...(preload && { preload: preload.flatMap(splitPreload) }),
    ...(dlopen && { dlopen: dlopen.map(parseDlopen) }),
    ...(linkOrder && { linkOrder: commaSeparated(linkOrder) }),
    ...(hwcaps && { hwcaps: checkHwcaps(commaSeparated(hwcaps)) }),
  };
}

/** Users of `module load` would otherwise take our answer for their shell's. */
export function remarkOnIgnoredVariables(options: ProcessOptions): void {
  if (options.inheritEnv || options.env !== undefined) return;
  const ignored = LOADER_VARIABLES.filter((name) => process.env[name]);
  if (ignored.length === 0) return;
  const [verb, them] = ignored.length > 1 ? ['are', 'them'] : ['is', 'it'];
  remark(`${listed(ignored)} ${verb} set here but ignored; add --inherit-env to use ${them}`);
}

export async function givenTarget(options: ProcessOptions, fallback = NO_TARGET): Promise<Target> {
  const target = { gpu: options.gpu ?? fallback.gpu, driver: options.driver ?? fallback.driver };
  if (target.gpu !== null || target.driver !== null) {
    const { checkTarget } = await import('../analysis/device/launch/target.ts');
    checkTarget(target);
  }
  return target;
}
