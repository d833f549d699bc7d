import { distinct } from '../base/collections.ts';
import { baseName } from '../base/paths.ts';
import { inputName, readText } from '../base/read-text.ts';
import type { Environment } from '../model/environment.ts';
import { LOADER_VARIABLES, environmentFromVariables } from '../model/loader-variables.ts';
import {
  parseSavedVariables,
  type SavedVariables,
} from '../sources/saved-environment/saved-variables.ts';
import { remark } from './output.ts';

const MOST_SAVED_BYTES = 4 << 20;

export interface SavedEnvironment extends Pick<SavedVariables, 'linkPaths'> {
  settings: Partial<Environment>;
}

/** Under `--inherit-env` a job script starts with this shell's variables, as it would under sbatch. */
function savedEnvironment(file: string, inherits: boolean, programs: string[]): SavedEnvironment {
  const name = inputName(file);
  // A link takes these two from this shell in any case, so `$LIBRARY_PATH` in the file is known.
  const { LIBRARY_PATH = '', LD_RUN_PATH = '' } = process.env;
  const inherited = { LIBRARY_PATH, LD_RUN_PATH, ...(inherits && process.env) };
  const text = readText(file, MOST_SAVED_BYTES);
  const { variables, linkPaths, unseen } = parseSavedVariables(text, name, {
    inherited,
    programs,
    isFile: true,
  });
  if (Object.keys(variables).length + linkPaths.length + unseen.length === 0)
    remark(`${name} sets neither ${LOADER_VARIABLES.join(' nor ')}`);
  const settings = environmentFromVariables({ ...inherited, ...variables });
  return { settings: unseen.length > 0 ? { ...settings, unseen } : settings, linkPaths };
}

/** By file name. Each is read once, since it may be a pipe. `typed` are the command's arguments. */
export function savedEnvironments(files: string[], typed: string[], inherits = false) {
  const programs = typed.map(baseName);
  return new Map(distinct(files).map((file) => [file, savedEnvironment(file, inherits, programs)]));
}
