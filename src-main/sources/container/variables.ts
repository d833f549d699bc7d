// The variables that a program starts with in a container. The host's LD_LIBRARY_PATH and PATH are
// dropped, and the image's own scripts or configuration set theirs.
import { UnknownValue, partsOf } from '../../formats/shell/words.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { DEFAULT_PATH, DRIVER_FOLDER, ENVIRONMENT_FOLDER } from '../../facts/apptainer.ts';
import type { Machine } from '../../machine/machine.ts';
import { LOADER_VARIABLES } from '../../model/loader-variables.ts';
import { readScript } from '../shell/files.ts';
import { follow } from '../shell/follow-script.ts';
import { evaluate, source } from '../shell/scripts.ts';
import { newState } from '../shell/state.ts';
import { Variables, entriesOf, lineOf } from '../shell/variables.ts';

type Values = Record<string, string>;

export interface ContainerVariables {
  /** Of a search path, the entries that are known. */
  variables: Values;
  unseen: Unseen[];
}

interface Start {
  given: Values;
  inherited: Values;
  nv: boolean;
}

/** The variables of an image that bear on what a program loads. */
export const SET_BY_IMAGES = [...LOADER_VARIABLES, 'PATH', 'PYTHONPATH'];
const NO_NAME = /^$/;
const MARKED = 'it starts with a byte order mark, so a shell does not set what it seems to';
const REMEDY = 'Run `apptainer exec IMAGE env`, and give its output with --env.';

/** Apptainer expands a given value inside the container, so `$PATH` in it is the image's. */
const isExpanded = (value: string) => /[$`\\]/.test(value);

function fromScripts(
  inside: Machine,
  names: string[],
  start: Values,
  given: Values,
): ContainerVariables {
  const scripts = names
    .filter((name) => /^[^.].*\.sh$/.test(name))
    .map((name) => `${ENVIRONMENT_FOLDER}/${name}`);
  const plain = Object.entries(given).filter(([, value]) => !isExpanded(value));
  const first = new Variables(new Map([...Object.entries(start), ...plain, ['PWD', inside.cwd]]));
  const base = `${ENVIRONMENT_FOLDER}/99-base.sh`;
  const world = { machine: inside, modules: null, setByTheRun: NO_NAME };
  const { state, failures } = follow(
    world,
    newState(first, 'sh'),
    { path: ENVIRONMENT_FOLDER },
    (shell) => {
      function setGiven(): void {
        for (const [name, value] of Object.entries(given))
          evaluate(shell, `export ${name}="${value.replaceAll('"', '\\"')}"`);
      }
      // What a sourced file does counts as the line that sources it, so each script is one line.
      for (const [line, script] of scripts.entries()) {
        shell.line = line;
        // Apptainer sets the given values again here, so they beat the image's and get its folder added.
        if (script === base) setGiven();
        source(shell, [script], '.');
      }
      if (!scripts.includes(base)) setGiven();
    },
  );
  const variables: Values = {};
  // Apptainer's own shell reads these scripts, and it accepts DOS line ends.
  const unseen = failures.flatMap(({ fault: { kind, name }, isFatal }) =>
    isFatal && kind === 'byte-order-mark' ? unseenAt('not-understood', name, MARKED, REMEDY) : [],
  );
  for (const name of SET_BY_IMAGES) {
    const value = state.variables.passed(name);
    if (value === undefined) continue;
    variables[name] = entriesOf(value)
      .filter((entry) => typeof entry === 'string')
      .join(':');
    for (const part of name.startsWith('LD_') ? partsOf(value) : []) {
      if (!(part instanceof UnknownValue)) continue;
      const script = scripts[lineOf(part, 0)] ?? ENVIRONMENT_FOLDER;
      unseen.push(unseenAt('not-understood', script, `${name} ${part.reason}`, REMEDY));
    }
  }
  return { variables, unseen };
}

/** `settings` are NAME=value. */
function fromSettings(settings: string[], start: Values, { given, nv }: Start): Values {
  const pairs = settings.flatMap((setting) => {
    const [, name = '', value = ''] = /^(\w+)=(.*)$/s.exec(setting) ?? [];
    return SET_BY_IMAGES.includes(name) ? [[name, value]] : [];
  });
  const variables: Values = { ...start, ...Object.fromEntries(pairs) };
  for (const [name, value] of Object.entries(given)) {
    variables[name] = value.replace(
      /\\([$`\\])|\$\{(\w+)\}|\$(\w+)/g,
      (_, escaped?: string, braced?: string, bare?: string) =>
        escaped ?? variables[braced ?? bare ?? ''] ?? '',
    );
  }
  if (nv)
    variables.LD_LIBRARY_PATH = [variables.LD_LIBRARY_PATH || [], DRIVER_FOLDER].flat().join(':');
  return variables;
}

function fromImage(inside: Machine, configured: string[] | null, how: Start): ContainerVariables {
  const start: Values = { ...how.inherited, PATH: DEFAULT_PATH };
  delete start.LD_LIBRARY_PATH;
  if (configured) return { variables: fromSettings(configured, start, how), unseen: [] };
  const scripts = inside.readFolder(ENVIRONMENT_FOLDER);
  if (scripts.state === 'present') return fromScripts(inside, scripts.value, start, how.given);
  // enroot keeps the configuration's variables there.
  const saved = readScript(inside, '/etc/environment');
  const lines = saved.state === 'present' ? saved.value.split('\n') : [];
  const settings = lines.map((line) => line.replace(/^(\w+=)(["'])(.*)\2$/, '$1$3'));
  const unseen = [scripts, saved].flatMap((sight) =>
    sight.state === 'unseen' ? sight.unseen : [],
  );
  return { variables: fromSettings(settings, start, how), unseen };
}

/** `configured` is the `Env` of a layered image. */
export function containerVariables(
  inside: Machine,
  configured: string[] | null,
  how: Start,
): ContainerVariables {
  const { PREPEND_PATH: before, APPEND_PATH: after, ...given } = how.given;
  const { variables, unseen } = fromImage(inside, configured, { ...how, given });
  if ((before || after) && given.PATH === undefined)
    variables.PATH = [before, variables.PATH, after].filter(Boolean).join(':');
  return { variables, unseen };
}
