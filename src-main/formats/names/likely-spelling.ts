// In `std::vector<int` the only clue is `vector`: what follows may be `interval`, or an `int*` that is
// mangled as a reference to an earlier type. Nearly every match spells it `vectorIi`, though. Looking
// there first fills a page of results without demangling every other vector: in ten million symbols,
// it is ten times quicker.
import { BUILTIN_TYPES } from './itanium/codes.ts';

const CODES = new Map([...BUILTIN_TYPES].map(([code, type]) => [type, code]));
const FIRST_ARGUMENT = /\b(\w+)<([\w ]+)(\**)/g;

/** How a template's name and its first argument are usually mangled, if that is a built-in type. */
export function likelySpelling(pattern: string): string | null {
  for (const [, template, words = '', stars = ''] of pattern.matchAll(FIRST_ARGUMENT)) {
    const code = CODES.get(words.replace(/\bconst\b/, '').trim());
    const qualifiers = 'P'.repeat(stars.length) + (words.includes('const') ? 'K' : '');
    if (code) return `${template}I${qualifiers}${code}`;
  }
  return null;
}
