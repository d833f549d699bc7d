// A variable that should exist once has several copies in use: what one library stores, the other
// does not see.
import { namesOf, pathsOf } from '../../analysis/objects.ts';
import type { Use } from '../../analysis/variables/copies.ts';
import { distinct } from '../../base/collections.ts';
import { counted } from '../../base/text.ts';
import { guardedBy, isGuard, isLocalStatic } from '../../facts/cxx.ts';
import type { SplitReason, SplitSingletonCause } from '../../model/causes/binding.ts';
import type { Advice, Fix } from '../../model/fix.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { Draft, RuleInput } from '../rule.ts';
import { linkName, linkingFirst, openingFirst, reopening } from '../shared/changes.ts';
import { narrowable } from '../shared/narrowing.ts';
import { weighed, type Hazard } from '../shared/weighing.ts';
import { firstLines, shortName } from '../shared/wording.ts';
import { builtWith } from '../../analysis/toolchains/built-with.ts';
import { splitsByReason, usersOf, type Split } from './splits.ts';

const SYMPTOM =
  'What one library stores or registers, the other does not see: a registry is empty, a setting is ignored.';

const LIBRARY_MESSAGES: [RegExp, string][] = [
  [/^_Z\w{1,4}6cereal/, 'cereal says "Trying to save an unregistered polymorphic type".'],
  [/^_Z\w{1,4}5boost13serialization/, 'Boost.Serialization says "unregistered class".'],
];

function symptomOf(reason: SplitReason, symbols: string[]): string {
  const said = LIBRARY_MESSAGES.filter(([pattern]) => symbols.some((name) => pattern.test(name)));
  const symptom = [SYMPTOM, ...said.map(([, text]) => text)].join(' ');
  if (reason === 'load-order') return `None in this order. In another: ${symptom}`;
  if (reason === 'private') return 'None, if its initializer gives the same value each time.';
  return reason === 'separate-plugins'
    ? `None, if each is meant to have its own. Otherwise: ${symptom}`
    : symptom;
}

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

function linkerRemedy(culprits: LoadedObject[]): Advice {
  const names = namesOf(culprits);
  if (culprits.every(({ binary }) => binary.elf.dynamic?.isSymbolic)) {
    return {
      fix: `Link ${names} with -Bsymbolic-functions in place of -Bsymbolic, or define the variable once, in one library.`,
      commands: ['-Wl,-Bsymbolic-functions'],
    };
  }
  const mayBeNvhpc = culprits.some(
    ({ binary }) => !['GCC', 'Clang'].includes(builtWith(binary).compiler ?? ''),
  );
  const nvhpc =
    ' nvc++ -acc adds the list through NEEDNVHPCLDSYMS in rcfiles/acc1rc; dropping it may cost device profiling.';
  return {
    fix: `Link ${names} with --dynamic-list-data (GNU ld), or without its --dynamic-list or -Bsymbolic option or protected visibility; or define the variable once, in one library.${mayBeNvhpc ? nvhpc : ''}`,
    commands: ['-Wl,--dynamic-list-data'],
  };
}

function remedyFor(reason: SplitReason, culprits: LoadedObject[]): Advice {
  const names = namesOf(culprits);
  const advice = (fix: string, ...commands: string[]) => ({ fix, commands });
  switch (reason) {
    case 'linker':
    case 'load-order':
      return linkerRemedy(culprits);
    case 'private':
      return advice(
        'If one of these must be shared, define it in one library and export it from there.',
      );
    case 'separate-plugins':
      return advice(
        'If they must share it, define it once, in a library that all of them link, or open the first with RTLD_GLOBAL.',
      );
    case 'scope':
      return advice(
        `Open the first of ${names} with RTLD_GLOBAL and none with RTLD_DEEPBIND, or define the variable once, in a library that all of them link.`,
      );
    case 'hidden':
      return culprits.every(({ binary }) => binary.elf.kind === 'program')
        ? advice(
            `Link ${names} with -rdynamic, which exports its copy if that has default visibility and no version script makes it local.`,
            '-rdynamic',
          )
        : advice(
            `Export it from ${names}: give it default visibility (or drop -fvisibility=hidden), and keep it global in any version script. Or define it once, in one library.`,
          );
  }
}

function* fixesFor(
  process: Process,
  reason: SplitReason,
  culprits: LoadedObject[],
): Generator<Fix> {
  const names = namesOf(culprits);
  if (reason === 'linker') {
    const first = culprits.map((culprit) => linkName(process, culprit));
    yield {
      fix: `As a stopgap, link ${names} first, so that all use its copy.`,
      environment: linkingFirst(process, first),
      untried: remedyFor(reason, culprits),
    };
  }
  if (reason === 'scope') {
    const roots = distinct(culprits.flatMap(({ dlopen }) => dlopen?.root ?? []));
    const isDeep = roots.some(({ dlopen }) => dlopen?.request.deepbind);
    const [first, ...later] = roots;
    yield {
      fix: `Open ${namesOf(roots)} without RTLD_DEEPBIND.`,
      environment: reopening(process, roots, { deepbind: false }),
    };
    if (first && later.length > 0 && !isDeep) {
      yield {
        fix: `Open ${namesOf(later)} before ${first.name}. In Python, that is the order of the imports.`,
        environment: openingFirst(process, ...later),
      };
    }
    yield {
      fix: `Open ${namesOf(roots)} with RTLD_GLOBAL${isDeep ? ', and without RTLD_DEEPBIND' : ''}.`,
      environment: reopening(process, roots, { deepbind: false, global: true }),
    };
  }
}

function messageOf(reason: SplitReason, culprits: LoadedObject[], symbols: string[]) {
  // To the user, a static and its guard are one variable.
  const [lead = '', ...others] = symbols.filter(
    (name) => !isGuard(name) || !symbols.includes(guardedBy(name)),
  );
  const more = others.length > 0 ? ` and ${counted(others.length, 'more variable')}` : '';
  const what = shortName(lead) + more;
  const names = namesOf(culprits);
  const uses = culprits.length > 1 ? 'each use their' : 'uses its';
  const messages = {
    'load-order': `${names} shares ${what} only because it is loaded first`,
    private: `${names} ${uses} own copy of ${what}, set once and then only read`,
    linker: `${names} ${uses} own copy of ${what}`,
    hidden: `${names} ${uses} own copy of ${what}`,
    scope: `dlopen gives ${names} separate copies of ${what}`,
    'separate-plugins': `dlopen gives ${names} separate copies of ${what}`,
  };
  return messages[reason];
}

/**
 * The variable that a user is most likely to recognise: no guard, a function's static before
 * others, then the largest.
 */
function byInterest(a: Split, b: Split): number {
  const rank = ({ severity, name }: Split) =>
    Number(severity !== 'error') * 4 + Number(isGuard(name)) * 2 + Number(!isLocalStatic(name));
  const size = ({ duplicate }: Split) => duplicate.copies.values().next().value?.size ?? 0;
  return rank(a) - rank(b) || size(b) - size(a) || (a.name < b.name ? -1 : 1);
}

function describe(process: Process, splits: Split[]): Hazard<SplitSingletonCause> {
  const { reason, severity, duplicate, access, harmless } = splits.reduce((a, b) =>
    byInterest(a, b) < 0 ? a : b,
  );
  const culprits = distinct(splits.flatMap((split) => split.culprits));
  const symbols = splits.toSorted(byInterest).map(({ name }) => name);
  const uses = splits.flatMap((split) => split.duplicate.uses);
  const isCertain =
    severity !== 'warning' && !harmless && duplicate.uses.every((use) => use.isCertain);
  const [file = ''] = pathsOf(culprits);
  const symptom = symptomOf(reason, symbols);
  return {
    cause: { kind: 'variable-split', symbol: symbols[0] ?? '', file, reason },
    severity,
    certainty: isCertain ? 'certain' : 'likely',
    consequence: `${namesOf(usersOf(duplicate.uses))} will not share their state`,
    message: messageOf(reason, culprits, symbols),
    symptom: harmless ? `${harmless} Otherwise: ${symptom}` : symptom,
    evidence: [
      ...firstLines(distinct(duplicate.uses.map(describeUse))),
      `${shortName(duplicate.name)} is ${access === 'written' ? 'written by their code' : 'writable'}, and defined by ${namesOf([...duplicate.copies.keys()])}`,
    ],
    ...remedyFor(reason, culprits),
    symbols,
    objects: pathsOf(distinct([...culprits, ...uses.map(({ owner }) => owner), ...usersOf(uses)])),
    fixes: () => fixesFor(process, reason, culprits),
  };
}

export function splitVariables(input: RuleInput): Draft<SplitSingletonCause>[] {
  return splitsByReason(input).map((group) =>
    narrowable(group, (some) =>
      weighed(input, describe(input.process, some), some[0]?.excuse ?? null),
    ),
  );
}
