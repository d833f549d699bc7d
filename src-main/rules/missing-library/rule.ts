import { basename, dirname } from 'node:path';
import { describePlace, liveObjects, loadChain, namesOf, pathsOf } from '../../analysis/objects.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed, shellWord } from '../../base/text.ts';
import { DF_1 } from '../../formats/elf/constants.ts';
import type { Attempt, MissingLibrary, Process } from '../../model/process.ts';
import type { Draft, Rule, RuleInput } from '../rule.ts';
import { isInStubsFolder, alternativesTo } from '../shared/alternatives.ts';
import { PRESENCE_CHANGES, contestedLens } from '../shared/declarations.ts';
import { searchingFirst, workingFix } from '../shared/try-fix.ts';
import { failure, prependCommand } from '../shared/wording.ts';

type Failures = [MissingLibrary, ...MissingLibrary[]];

const DRIVERS = ['libcuda.so.1', 'libnvidia-ml.so.1'];

const REFUSALS: Partial<Record<Attempt['outcome'], string>> = {
  denied: 'permission denied',
  loop: 'a loop of symbolic links',
  'other-class': 'wrong ELF class',
  'other-machine': 'built for another architecture',
  barred: 'barred by -z nodefaultlib',
};

const rpathFlag = ({ machine }: Process, folder: string) =>
  shellWord(`-Wl,-rpath,${machine.spelledInside(folder)}`);

function placesTried(failures: Failures): string[] {
  const lines = failures.flatMap(({ tried }) =>
    tried.map(({ place, path, outcome }) => {
      const refusal = REFUSALS[outcome];
      if (refusal) return `passed over ${path}: ${refusal}`;
      return place.rule === 'path' ? `no file at ${path}` : `not in ${describePlace(place)}`;
    }),
  );
  return distinct(lines);
}

/** Files that would do, among them one that another object finds by its own run path. */
function knownFiles(input: RuleInput, { name, neededBy }: MissingLibrary): string[] {
  const fileName = basename(name);
  const loaded = input.process.objects.filter((object) => object.name === fileName);
  return [
    ...loaded.map(({ foundAt }) => foundAt),
    ...alternativesTo(input, fileName, neededBy).map(({ path }) => path),
  ].filter((path) => !isInStubsFolder(path));
}

/** The usual surprise: the folder is on a RUNPATH, which serves its owner alone. */
function uninheritedRunpath(process: Process, { name, neededBy }: MissingLibrary) {
  for (let owner = neededBy.loadedBy; owner; owner = owner.loadedBy) {
    for (const { rule, directory } of owner.searchPath) {
      const path = `${directory}/${name}`;
      if (rule === 'RUNPATH' && process.machine.locate(path).kind === 'file')
        return { owner, path };
    }
  }
  return undefined;
}

function symptomOf({ role, neededBy, error }: MissingLibrary): string {
  if (role === 'preload') return `ld.so says "cannot be preloaded: ignored", and runs without it.`;
  return `${role === 'dlopen' ? 'dlopen fails' : failure(neededBy)}: "${error}".`;
}

function messageOf(failures: Failures): string {
  const [{ name, role, state }] = failures;
  const problem = state === 'unusable' ? 'cannot be loaded' : 'is not found';
  if (role === 'preload') return `the preload ${name} ${problem}`;
  if (role === 'interpreter') return `the program's loader, ${name}, ${problem}`;
  if (role === 'dlopen') return `${name}, opened with dlopen, ${problem}`;
  return `${name}, needed by ${namesOf(failures.map(({ neededBy }) => neededBy))}, ${problem}`;
}

function fixOf(failures: Failures, folder: string | undefined, files: string[]): string {
  const [{ name, culprit, role }] = failures;
  const users = namesOf(failures.map(({ neededBy }) => neededBy));
  if (folder) {
    const relink = role === 'preload' ? '' : `, or to the run path of ${users}`;
    return `Add ${folder} to the front of LD_LIBRARY_PATH${relink}.`;
  }
  if (role === 'interpreter') {
    return 'Run it on the system that it was built for (--sysroot checks it against one), or relink it here.';
  }
  if (culprit) return `Replace ${culprit} with a shared library, or take it off the search path.`;
  if (name.includes('/')) return `Put the library at ${name}, or name it by its present path.`;
  if (files[0] && basename(files[0]) !== name) {
    return `Make a link named ${name} to ${files[0]}, in a folder on LD_LIBRARY_PATH.`;
  }
  return `Add the folder that holds ${name} to LD_LIBRARY_PATH (load its module), or install it. \`linkscope scan DIR\` lets this check name the folder.`;
}

function describe(input: RuleInput, failures: Failures): Draft {
  const { process } = input;
  const [first] = failures;
  const { name, culprit, neededBy } = first;
  const runpath = uninheritedRunpath(process, first);
  const files = distinct([...(runpath ? [runpath.path] : []), ...knownFiles(input, first)]);
  const tryFix = workingFix(
    process,
    files.map((path) => searchingFirst(process, dirname(path))),
    (changed) => changed.missing.every((missing) => missing.name !== name),
  );
  const folder = tryFix?.libraryPath[0];
  return {
    severity: failures.every(({ role }) => role === 'preload') ? 'warning' : 'error',
    certainty: 'certain',
    message: messageOf(failures),
    symptom: symptomOf(first),
    evidence: [
      ...(neededBy.loadedBy ? [`needed through ${loadChain(neededBy)}`] : []),
      ...placesTried(failures),
      ...(culprit ? [`the search stops at ${culprit}`] : []),
      ...(runpath
        ? [`the RUNPATH of ${runpath.owner.name} leads to it, but a RUNPATH is not inherited`]
        : []),
      ...(files.length > 0 ? [`there is a copy at ${listed(files)}`] : []),
    ],
    fix: fixOf(failures, folder, files),
    commands: folder ? [prependCommand(process, folder), rpathFlag(process, folder)] : [],
    symbols: [],
    objects: distinct([
      ...pathsOf(failures.map((missing) => missing.neededBy)),
      ...(culprit ? [process.machine.locate(culprit).path] : []),
    ]),
    tryFix,
  };
}

/** The driver's libraries are on GPU nodes only, so their absence says little about the build. */
function asAbsentDriver(draft: Draft, name: string): Draft {
  return {
    ...draft,
    severity: 'warning',
    message: `${name} is not on this machine: it comes with the NVIDIA driver, which login and build nodes usually lack`,
    fix: 'Run on a node with a GPU; in a container, pass the driver in (--nv, --gpus). Do not put a stubs folder on the search path in its place.',
    commands: [],
    tryFix: null,
  };
}

/** Needs that are met only because another object, with a better run path, loaded the file first. */
function foundByLuck(process: Process): Draft[] {
  const lucky = liveObjects(process).flatMap((user) =>
    user.needs.flatMap(({ object, metOnlyByReuse }) =>
      object && metOnlyByReuse ? [{ user, library: object }] : [],
    ),
  );
  return [...groupBy(lucky, ({ library }) => library)].map(([library, needs]) => {
    const users = needs.map(({ user }) => user);
    const folder = library.place.directory;
    return {
      severity: 'note',
      certainty: 'certain',
      message: `${library.name} is found for ${namesOf(users)} only because it is already loaded`,
      symptom: `None here. In a program that does not load it first: "${library.name}: cannot open shared object file".`,
      evidence: [`it was found through ${describePlace(library.place)}`],
      fix: `Add ${folder} to the run path of ${namesOf(users)}.`,
      commands: [rpathFlag(process, folder)],
      symbols: [],
      objects: pathsOf([...users, library]),
      tryFix: null,
    };
  });
}

function barredFromDlopen({ objects }: Process): Draft[] {
  return objects
    .filter(({ dlopen, binary }) => dlopen && binary.elf.dynamic?.hasFlag1(DF_1.NOOPEN))
    .map((library) => ({
      severity: 'error',
      certainty: 'certain',
      message: `${library.name} may not be opened with dlopen`,
      symptom: `dlopen fails: "${library.name}: shared object cannot be dlopen()ed".`,
      evidence: ['it was linked with -z nodlopen', `loaded through ${loadChain(library)}`],
      fix: `Link the program against ${library.name} or preload it, or relink it without -z nodlopen.`,
      commands: [],
      symbols: [],
      objects: [library.path],
      tryFix: null,
    }));
}

export const missingLibrary = {
  id: 'missing-library',
  side: 'host',
  subject: 'symbols',
  explainedBy: PRESENCE_CHANGES,
  lens: contestedLens,
  mergeKey: ({ severity, symptom, objects }) =>
    severity === 'note' ? objects.slice(0, 1) : [symptom],
  check(input) {
    const known = input.process.missing.filter(({ state }) => state !== 'uncaptured');
    // With no loader, the program is from another system, and the rest follows from that.
    const loader = known.filter(({ role }) => role === 'interpreter');
    const causes = loader.length > 0 ? loader : known;
    const drafts = [...groupBy(causes, ({ name }) => name)].flatMap(([name, all]) => {
      // A failed preload is survived, so any other failure tells the story.
      const [first, ...rest] = all.toSorted(
        (a, b) => Number(a.role === 'preload') - Number(b.role === 'preload'),
      );
      if (!first) return [];
      const draft = describe(input, [first, ...rest]);
      const isDriver = DRIVERS.includes(name) && first.state === 'missing';
      return [isDriver ? asAbsentDriver(draft, name) : draft];
    });
    return [...drafts, ...barredFromDlopen(input.process), ...foundByLuck(input.process)];
  },
} as const satisfies Rule;
