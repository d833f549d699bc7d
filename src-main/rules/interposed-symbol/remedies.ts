// How to send each reference to the definition that it was meant for.
import { dependencyTree, liveObjects, namesOf } from '../../analysis/objects.ts';
import { implementationIn } from '../../analysis/runtimes/implementations.ts';
import { distinct } from '../../base/collections.ts';
import { isGlibcPart } from '../../facts/glibc.ts';
import { STT } from '../../formats/elf/constants.ts';
import type { Advice, Fix } from '../../model/fix.ts';
import type { Binding, Process } from '../../model/process.ts';
import { linkName, linkingFirst, reopening } from '../shared/changes.ts';
import { isClosedLibrary, isPrebuilt } from '../shared/provenance.ts';
import type { Clash } from './clashes.ts';
import { areOneVariable, type Interposition } from './interpositions.ts';

const callersOf = ({ interpositions }: Clash) =>
  distinct(interpositions.map(({ binding }) => binding.from));

const isOfOtherLayout = ({ mismatch }: Interposition) =>
  mismatch === 'smaller' || mismatch === 'larger';

/** The lasting fix. It takes a new link, and flags that the model cannot apply. */
export function suggestion(process: Process, clash: Clash): Advice {
  const { winner, intended, interpositions, relation, likeness } = clash;
  const others = callersOf(clash).filter((caller) => caller !== intended);
  const canRebuild = (object: Clash['winner']) =>
    !isClosedLibrary(object) && !isPrebuilt(process, object);
  if (interpositions.every(isOfOtherLayout)) {
    return {
      fix: `Build ${winner.name} and ${intended.name} from the same headers or modules, with the same macros and the same size of integers and reals. If the two only share a name, rename one.`,
      commands: [],
    };
  }
  if (isGlibcPart(intended.name) && (winner.role === 'program' || !canRebuild(winner))) {
    const fix = canRebuild(winner)
      ? `Rename the function in ${winner.name}, or make it static.`
      : `Link ${intended.name} before ${winner.name}, or get a build of ${winner.name} that hides these names.`;
    return { fix, commands: [] };
  }
  if (others.length === 0 && canRebuild(intended)) {
    const isCode = interpositions.every(
      ({ index }) => intended.symbols?.table.type(index) === STT.FUNC,
    );
    const flag = isCode ? '-Bsymbolic-functions' : '-Bsymbolic';
    return {
      fix: `Link ${intended.name} with ${flag}, so that it keeps to its own definitions. Better, stop exporting its internal names: make them static, or build with -fvisibility=hidden.`,
      commands: [`-Wl,${flag}`],
    };
  }
  if (!canRebuild(winner)) {
    const fix = canRebuild(intended)
      ? `Rename what ${intended.name} defines, and rebuild ${namesOf(callersOf(clash))}.`
      : `Load only one of ${winner.name} and ${intended.name}, or open them apart with RTLD_LOCAL.`;
    return { fix, commands: [] };
  }
  if (relation === 'two-builds') {
    return {
      fix: `Use one build throughout. If both are needed, give each its own symbol version: link ${winner.name} and ${intended.name} with --default-symver or a version script, then relink their callers.`,
      commands: ['-Wl,--default-symver'],
    };
  }
  const isHolder = relation === 'embedded' && likeness.counts[0] >= likeness.counts[1];
  const instead = isHolder
    ? ` Or link it with ${intended.name} in place of its own copy.`
    : ' Or rename one of the two.';
  return {
    fix: `Hide these names in ${winner.name}: --exclude-libs does so for what came from an archive, -fvisibility=hidden or a version script for the rest.${instead}`,
    commands: ['-Wl,--exclude-libs,ALL'],
  };
}

/**
 * Whether some file needs the winner's definitions. Another load order would then break that file
 * instead.
 */
function winnerHasOwnUsers(process: Process, clash: Clash): boolean {
  const keyOf = ({ from, row }: Binding) => `${from.number} ${row}`;
  const interposed = new Set(clash.interpositions.map(({ binding }) => keyOf(binding)));
  const isOwnUse = (binding: Binding) =>
    clash.intended.symbols?.named(binding).length && !interposed.has(keyOf(binding));
  return liveObjects(process).some(({ bindings }) =>
    bindings.reaching(clash.winner).some(isOwnUse),
  );
}

export function* fixesFor(process: Process, clash: Clash): Generator<Fix> {
  const { winner, intended } = clash;
  const untried = suggestion(process, clash);
  // Another load order would only move the size mismatch to the other file.
  if (clash.interpositions.every((each) => isOfOtherLayout(each) && areOneVariable(each))) return;
  const callers = callersOf(clash);
  const opened = winner.dlopen;
  if (opened?.root && callers.every(({ dlopen }) => dlopen !== opened)) {
    yield {
      fix: `Open ${opened.root.name} with RTLD_LOCAL, so that its names stay with it.`,
      environment: reopening(process, [winner], { global: false }),
    };
  }
  // Under RTLD_DEEPBIND, C++ code misses the program's std::cout, and any code a preloaded malloc.
  const roots = distinct(callers.map(({ dlopen }) => dlopen?.root));
  const plugins = roots.flatMap((root) => root ?? []);
  const isCxx = plugins.some((root) =>
    [...dependencyTree(root)].some(({ binary }) => implementationIn(binary.elf, 'C++')),
  );
  if (plugins.length === roots.length && !isCxx && process.environment.preload.length === 0) {
    yield {
      fix: `As a stopgap, open ${namesOf(plugins)} with RTLD_DEEPBIND, so that its own libraries come first.`,
      environment: reopening(process, plugins, { deepbind: true }),
      untried,
    };
  }
  const servesAll = isGlibcPart(intended.name) || !winnerHasOwnUsers(process, clash);
  if (!intended.dlopen && winner.role !== 'program' && servesAll) {
    yield {
      fix: `As a stopgap, link ${intended.name} first.`,
      environment: linkingFirst(process, [linkName(process, intended)]),
      untried,
    };
  }
}
