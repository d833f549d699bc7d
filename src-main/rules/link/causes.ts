// Why each undefined symbol is undefined. The nearest explanation is taken.
import { perObject } from '../../base/collections.ts';
import { isDeviceRegistration } from '../../facts/cuda.ts';
import type { IndirectNeed, Link, LinkInput, Unresolved } from '../../model/link.ts';
import { stemOf } from './copies.ts';
import type { LinkRuleInput } from './input.ts';
import { misspelling, privateDefinition, type LinkNearMiss } from './near-misses.ts';
import * as providers from './providers.ts';

export type WhyUndefined =
  /** An input has it, and was passed before the symbol was wanted. */
  | { kind: 'order'; input: LinkInput }
  | { kind: 'device-link' }
  /** A library wants it, and the output defines it without exporting it. */
  | { kind: 'not-exported' }
  /** An object declares it hidden, so a shared library's definition cannot be used. */
  | { kind: 'declared-hidden'; input: LinkInput }
  | { kind: 'need-not-found'; need: IndirectNeed }
  /** The line has one copy of a library, and another has it. `copies`: several others do. */
  | { kind: 'other-copy'; input: LinkInput; path: string; copies?: string[] }
  | { kind: 'library'; provider: providers.Provider }
  | { kind: 'near-miss'; miss: LinkNearMiss }
  | { kind: 'unknown' };

export type Explained<Kind = WhyUndefined['kind']> = Unresolved & {
  cause: WhyUndefined & { kind: Kind };
};

/** Each costs a search through many files, and the first few usually show the cause. */
const MOST_SEARCHED = 40;

/** An object is always linked whole, so only these can have been passed over. */
const librariesOf = perObject((link: Link) =>
  link.inputs.filter(({ content }) => content.kind !== 'object'),
);

function causeOnLine(
  { link }: LinkRuleInput,
  { symbol, users }: Unresolved,
): WhyUndefined | undefined {
  const { name, definition, visibility } = symbol;
  if (definition?.file.kind === 'object') return { kind: 'not-exported' };
  const input = librariesOf(link).find((each) => providers.defines(each, name));
  if (input) {
    const isBarred = visibility !== 0 && input.content.kind === 'shared';
    return { kind: isBarred ? 'declared-hidden' : 'order', input };
  }
  if (isDeviceRegistration(name)) return { kind: 'device-link' };
  const need = link.indirectNeeds.find(
    ({ library, neededBy }) => !library && users.includes(neededBy),
  );
  if (need) return { kind: 'need-not-found', need };
  for (const each of librariesOf(link)) {
    const other = each.passedOver.find(({ path }) => providers.wouldDefine(link, path, name));
    if (other && each.piece !== null) return { kind: 'other-copy', input: each, path: other.path };
  }
  return undefined;
}

/** If the line has another version of the library, replace that one and do not add a second. */
function library(link: Link, provider?: providers.Provider): WhyUndefined | undefined {
  if (!provider) return undefined;
  const { path, copies } = provider;
  const input = librariesOf(link).find(
    (each) => path && each.piece !== null && stemOf(each.script ?? each.foundAt) === stemOf(path),
  );
  return input && path
    ? { kind: 'other-copy', input, path, copies }
    : { kind: 'library', provider };
}

function otherVersion(input: LinkRuleInput, { symbol, isFatal }: Unresolved) {
  return isFatal ? library(input.link, providers.otherVersion(input, symbol)) : undefined;
}

const nearMiss = (miss?: LinkNearMiss) => miss && ({ kind: 'near-miss', miss } as const);

function searchedCause(
  input: LinkRuleInput,
  { symbol, isFatal }: Unresolved,
): WhyUndefined | undefined {
  const { link } = input;
  // A plug-in leaves its host's symbols undefined on purpose, and some library may well have them.
  const mustBeMet = isFatal && !link.hasUnknownSymbols;
  return (
    nearMiss(misspelling(link, symbol.name)) ??
    library(link, providers.nearbyProvider(link, symbol)) ??
    nearMiss(privateDefinition(link, symbol.name)) ??
    library(link, mustBeMet ? providers.distantProvider(input, symbol) : undefined)
  );
}

const explained = perObject((input: LinkRuleInput): Explained[] => {
  const { link } = input;
  const found = new Set<providers.Provider>();
  let searched = 0;
  return link.unresolved.map((unresolved) => {
    const { symbol } = unresolved;
    const cause =
      causeOnLine(input, unresolved) ??
      otherVersion(input, unresolved) ??
      library(link, providers.obviousProvider(link, symbol)) ??
      library(
        link,
        [...found].find(({ path }) => path && providers.wouldDefine(link, path, symbol.name)),
      ) ??
      (searched++ < MOST_SEARCHED ? searchedCause(input, unresolved) : undefined);
    if (cause?.kind === 'library') found.add(cause.provider);
    return { ...unresolved, cause: cause ?? { kind: 'unknown' } };
  });
});

export function causedBy<Kind extends WhyUndefined['kind']>(
  input: LinkRuleInput,
  kind: Kind,
): Explained<Kind>[] {
  return explained(input).filter((each): each is Explained<Kind> => each.cause.kind === kind);
}
