import { namesOf, pathsOf } from '../../analysis/objects.ts';
import { duplicatesOf, splitSymbols, type Use } from '../../analysis/variables/copies.ts';
import { ownUses } from '../../analysis/variables/own-uses.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { counted } from '../../base/text.ts';
import type { Environment } from '../../model/environment.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, Rule } from '../rule.ts';
import { BINDING_CHANGES, contestedLens } from '../shared/declarations.ts';
import { linkName, linkingFirst, reopening, workingFix } from '../shared/try-fix.ts';
import { firstLines, shortName, symbolList } from '../shared/wording.ts';
import {
  ignoredOverrides,
  splitOf,
  usersOf,
  type Cause,
  type IgnoredOverride,
  type Split,
} from './splits.ts';

const SYMPTOM =
  'What one library stores or registers, the other does not see: a registry is empty, a setting is ignored. cereal says "Trying to save an unregistered polymorphic type".';

function describeUse({ user, owner, route, isCertain }: Use): string {
  if (route === 'lookup') {
    return `${user.name} looks it up and gets ${user === owner ? 'its own copy' : `the copy in ${owner.name}`}`;
  }
  if (route === 'copy-relocation') return `${user.name} has its own copy, by a copy relocation`;
  const uses = `${user.name} ${isCertain ? 'uses' : 'probably uses'} its own copy`;
  if (route === 'hidden') return `${uses}, which it does not export (seen in .symtab)`;
  return user.role === 'program'
    ? uses
    : `${uses}: the linker bound it and left no relocation, so ld.so is never asked`;
}

function remedyFor(cause: Cause, culprits: LoadedObject[]): Pick<Draft, 'fix' | 'commands'> {
  const names = namesOf(culprits);
  if (cause === 'scope') {
    const fix = `Open the first of ${names} with RTLD_GLOBAL and none with RTLD_DEEPBIND, or define the variable once, in a library that all of them link.`;
    return { fix, commands: [] };
  }
  if (cause === 'hidden') {
    return culprits.every(({ binary }) => binary.elf.kind === 'program')
      ? { fix: `Link ${names} with -rdynamic, which exports its copy.`, commands: ['-rdynamic'] }
      : {
          fix: `Export it from ${names}: give it default visibility (or drop -fvisibility=hidden), and keep it global in any version script. Or define it once, in one library.`,
          commands: [],
        };
  }
  return culprits.every(({ binary }) => binary.elf.dynamic?.isSymbolic)
    ? {
        fix: `Link ${names} with -Bsymbolic-functions in place of -Bsymbolic, or define the variable once, in one library.`,
        commands: ['-Wl,-Bsymbolic-functions'],
      }
    : {
        fix: `Link ${names} with --dynamic-list-data (GNU ld), or without its --dynamic-list or -Bsymbolic option or protected visibility; or define the variable once, in one library. nvc++ -acc adds the list through NEEDNVHPCLDSYMS in rcfiles/acc1rc; dropping it may cost device profiling.`,
        commands: ['-Wl,--dynamic-list-data'],
      };
}

function cure(process: Process, { cause, culprits }: Split, symbols: string[]): Environment | null {
  const candidates = {
    linker: [
      linkingFirst(
        process,
        culprits.map((culprit) => linkName(process, culprit)),
      ),
    ],
    scope: [
      reopening(process, culprits, { deepbind: false }),
      reopening(process, culprits, { deepbind: false, global: true }),
    ],
    hidden: [],
    luck: [],
  };
  return workingFix(process, candidates[cause], (changed) => {
    const before = splitSymbols(process);
    const after = [...splitSymbols(changed)];
    return after.every((name) => before.has(name) && !symbols.includes(name));
  });
}

function messageOf({ cause, culprits, duplicate }: Split, count: number): string {
  const others = count > 1 ? ` and ${counted(count - 1, 'more variable')}` : '';
  const what = shortName(duplicate.name) + others;
  const names = namesOf(culprits);
  if (cause === 'luck') return `${names} shares ${what} only because it is loaded first`;
  if (cause === 'scope') return `dlopen scopes give ${names} separate copies of ${what}`;
  return `${names} ${culprits.length > 1 ? 'each keep' : 'keeps'} a separate copy of ${what}`;
}

/** The variable a reader knows best: no guard, a function's static before others, then the largest. */
function byInterest(a: Split, b: Split): number {
  const rank = ({ severity, duplicate: { name } }: Split) =>
    Number(severity !== 'error') * 4 +
    Number(name.startsWith('_ZGV')) * 2 +
    Number(!name.startsWith('_ZZ'));
  const size = ({ duplicate }: Split) => [...duplicate.copies.values()][0]?.size ?? 0;
  return rank(a) - rank(b) || size(b) - size(a);
}

function describe(process: Process, splits: Split[]): Draft[] {
  const [first] = splits.sort(byInterest);
  if (!first) return [];
  const lead = { ...first, culprits: distinct(splits.flatMap((split) => split.culprits)) };
  const { cause, culprits, severity, duplicate } = lead;
  const symbols = splits.map((split) => split.duplicate.name);
  const uses = splits.flatMap((split) => split.duplicate.uses);
  const tryFix = cure(process, lead, symbols);
  const { fix, commands } = remedyFor(cause, culprits);
  const stopgap =
    cause === 'linker' && tryFix ? ` Until then, link ${namesOf(culprits)} first.` : '';
  const isCertain = severity !== 'warning' && duplicate.uses.every((use) => use.isCertain);
  return [
    {
      severity,
      certainty: isCertain ? 'certain' : 'likely',
      message: messageOf(lead, symbols.length),
      symptom: cause === 'luck' ? `None in this order. In another: ${SYMPTOM}` : SYMPTOM,
      evidence: [
        `${shortName(duplicate.name)} is writable and defined by ${namesOf([...duplicate.copies.keys()])}`,
        ...firstLines(distinct(duplicate.uses.map(describeUse))),
      ],
      fix: fix + stopgap,
      commands,
      symbols,
      objects: pathsOf([...culprits, ...uses.map(({ owner }) => owner), ...usersOf(uses)]),
      tryFix,
    },
  ];
}

function describeOverride({ library, overrider, symbols }: IgnoredOverride): Draft {
  return {
    severity: 'warning',
    certainty: 'likely',
    message: `${library.name} never sees the ${symbolList(symbols)} that ${overrider.name} defines`,
    symptom: 'The override works everywhere but in calls from inside that library.',
    evidence: [`${library.name} was linked with -Bsymbolic, and calls its own definition`],
    fix: `Link ${library.name} without -Bsymbolic.`,
    commands: [],
    symbols,
    objects: pathsOf([library, overrider]),
    tryFix: null,
  };
}

/** A link option is one library's doing; scopes, and copies that all hide, are the whole stack's. */
function causeKey({ cause, culprits, duplicate }: Split): string {
  const isCommon = cause === 'scope' || duplicate.uses.every(({ route }) => route === 'hidden');
  return [cause, ...(isCommon ? [] : culprits.map(({ number }) => number))].join();
}

export const splitSingleton = {
  id: 'split-singleton',
  side: 'host',
  subject: 'symbols',
  explainedBy: BINDING_CHANGES,
  lens: contestedLens,
  mergeKey: ({ objects, symbols }) => [...objects.slice(0, 1), ...symbols.slice(0, 1)],
  probes: [ownUses],
  check({ process }) {
    const splits = duplicatesOf(process).flatMap((duplicate) => splitOf(duplicate) ?? []);
    const byCause = groupBy(splits, causeKey);
    const drafts = [...byCause.values()].flatMap((group) => describe(process, group));
    return [...drafts, ...ignoredOverrides(process).map(describeOverride)];
  },
} as const satisfies Rule;
