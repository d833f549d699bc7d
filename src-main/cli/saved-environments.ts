import { distinct } from '../base/collections.ts';
import { inputName, readText } from '../base/read-text.ts';
import type { Environment } from '../model/environment.ts';
import { LOADER_VARIABLES, environmentFromVariables } from '../model/loader-variables.ts';
import { parseSavedVariables } from '../sources/saved-environment/saved-variables.ts';
import { remark } from './output.ts';

const MOST_SAVED_BYTES = 4 << 20;

/** Under `--inherit-env` a job script starts with this shell's variables, as it would under sbatch. */
function savedEnvironment(file: string, inherits: boolean): Partial<Environment> {
  const name = inputName(file);
  const inherited = inherits ? process.env : undefined;
  const text = readText(file, MOST_SAVED_BYTES);
  const variables = parseSavedVariables(text, name, { inherited, remark });
  if (Object.keys(variables).length === 0)
    remark(`${name} sets neither ${LOADER_VARIABLES.join(' nor ')}`);
  return environmentFromVariables({ ...inherited, ...variables });
}

/** By file name. Each is read once, since it may be a pipe. */
export function savedEnvironments(files: string[], inherits = false) {
  return new Map(distinct(files).map((file) => [file, savedEnvironment(file, inherits)]));
}
