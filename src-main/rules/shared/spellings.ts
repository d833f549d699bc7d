// One function can have several symbol names, by compiler, language and flags. When the caller and
// the definer were built differently, the reference misses a definition that is really there.
import { distinct } from '../../base/collections.ts';
import { hasCxx11Abi, isCxxName, isOfLibcxx } from '../../facts/cxx.ts';
import { moduleMemberOf, spellingsOfMember } from '../../formats/names/fortran.ts';
import { readableName } from '../../formats/names/readable.ts';

export const MISMATCH_ADVICE = {
  module: 'Build both sides with the same Fortran compiler: each spells module names its own way.',
  underscore:
    'Make both sides agree on trailing underscores and case: use bind(C), or the same -f[no-]underscoring setting.',
  abi: 'Build both sides with the same -D_GLIBCXX_USE_CXX11_ABI setting.',
  standardLibrary: 'Build both sides with the same -stdlib: one uses libc++, the other libstdc++.',
  linkage: 'Declare the function extern "C" on both sides, or on neither.',
  signature: 'Rebuild both sides against the same header: their declarations differ.',
};

export type SpellingMismatch = keyof typeof MISMATCH_ADVICE;

/** nvfortran's `m_p_` does not show where the module's name ends, so every split is tried. */
function moduleSplits(symbol: string): [module: string, member: string][] {
  const parts = moduleMemberOf(symbol);
  if (parts) return [parts];
  if (!/^[a-z]\w{0,128}_$/.test(symbol)) return [];
  const words = symbol.slice(0, -1).split('_');
  return words
    .slice(1)
    .map((_, at) => [words.slice(0, at + 1).join('_'), words.slice(at + 1).join('_')]);
}

/** The names that other Fortran compilers or settings would give the same procedure. */
export function fortranSpellings(symbol: string): [name: string, kind: SpellingMismatch][] {
  if (isCxxName(symbol)) return [];
  const bare = symbol.replace(/_+$/, '').toLowerCase();
  const plain = [bare, `${bare}_`, `${bare}__`, bare.toUpperCase()];
  const inModule = moduleSplits(symbol).flatMap((parts) => spellingsOfMember(...parts));
  const paired = (names: string[], kind: SpellingMismatch) =>
    distinct(names)
      .filter((name) => name !== symbol)
      .map((name): [string, SpellingMismatch] => [name, kind]);
  return [...paired(plain, 'underscore'), ...paired(inModule, 'module')];
}

/** A C++ name without its parameters and ABI marks. */
function plainName(symbol: string): string {
  return readableName(symbol).replace(/\(.*|\[abi:\w+\]|__cxx11::|__1::/g, '');
}

/** A test for other spellings of the same C++ or C function; null if the name has none. */
export function cxxLookalike(symbol: string): ((name: string) => boolean) | null {
  const wanted = plainName(symbol);
  const identifier = /(\w+)(<.*>)?$/.exec(wanted)?.[1];
  if (!identifier) return null;
  const mangled = `${identifier.length}${identifier}`;
  return (name) =>
    name !== symbol && (name === wanted || (name.includes(mangled) && plainName(name) === wanted));
}

export function cxxMismatch(wanted: string, found: string): SpellingMismatch {
  const differsIn = (has: (name: string) => boolean) => has(wanted) !== has(found);
  if (differsIn(isCxxName)) return 'linkage';
  if (differsIn(isOfLibcxx)) return 'standardLibrary';
  return differsIn(hasCxx11Abi) ? 'abi' : 'signature';
}
