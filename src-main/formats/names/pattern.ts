import { WILDCARD, globMatcher } from './glob.ts';
import { readableName } from './readable.ts';
import { withoutReturnType } from './return-type.ts';

const isGlob = (pattern: string) => WILDCARD.test(pattern);

/** In `f(char*)` or `operator*` the star may be C++'s own, so such a glob is also taken literally. */
export const isSubstring = (pattern: string) =>
  !isGlob(pattern) || /[(<, ]|operator|\[abi:/.test(pattern);

function textMatcher(pattern: string): (text: string) => boolean {
  const part = withoutReturnType(pattern);
  const contains = (text: string) => text.includes(part);
  if (!isGlob(pattern)) return contains;
  const fits = globMatcher(pattern);
  return isSubstring(pattern) ? (text) => contains(text) || fits(text) : fits;
}

/** A substring, or a glob over the whole name; of the mangled or readable name; case matters. */
export function nameMatcher(pattern: string, readable = readableName): (name: string) => boolean {
  const matches = textMatcher(pattern);
  return (name) => {
    if (matches(name)) return true;
    const text = readable(name);
    return text !== name && matches(text);
  };
}
