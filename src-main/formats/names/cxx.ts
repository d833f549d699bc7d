import { demangle } from './demangler.ts';

const OFFSET = String.raw`\{(?:virtual )?offset\([^)]*\)\}, `;

/** The demangler has its own notation for these; people know c++filt's. */
const RESPELLINGS: [RegExp, string][] = [
  [/^\{vtable\((.*)\)\}/, 'vtable for $1'],
  [/^\{vtt\((.*)\)\}/, 'VTT for $1'],
  [
    new RegExp(String.raw`^\{virtual override thunk\(${OFFSET}${OFFSET}(.*)\)\}`),
    'covariant return thunk to $1',
  ],
  [/^\{virtual override thunk\(\{offset\([^)]*\)\}, (.*)\)\}/, 'non-virtual thunk to $1'],
  [/^\{virtual override thunk\(\{virtual offset\([^)]*\)\}, (.*)\)\}/, 'virtual thunk to $1'],
];

const LITERAL_SUFFIXES: Record<string, string> = {
  'unsigned int': 'u',
  long: 'l',
  'unsigned long': 'ul',
  'long long': 'll',
  'unsigned long long': 'ull',
};
const CAST_LITERAL = new RegExp(
  String.raw`\((${Object.keys(LITERAL_SUFFIXES).join('|')})\)(-?\d+)`,
  'g',
);

/** Mends the demangler's slips: a comma for an empty pack, a misplaced ABI tag, `8u` as a cast. */
function tidied(text: string): string {
  return text
    .replaceAll('_GLOBAL__N_1', '(anonymous namespace)')
    .replace(/\((\[abi:\w+\])(?:, (?:void(?=\)))?)?/, '$1(')
    .replace(/, (?=[,)>])|(?<=[<(]), /g, '')
    .replace(CAST_LITERAL, (_, type: string, digits: string) => digits + LITERAL_SUFFIXES[type]);
}

/** The readable form of an Itanium C++ name, which may carry an `@VERSION`. */
export function cxxName(name: string): string {
  const at = name.indexOf('@');
  if (at >= 0) return cxxName(name.slice(0, at)) + name.slice(at);
  const text = tidied(demangle(name));
  if (!text.startsWith('{')) return text;
  const respelling = RESPELLINGS.find(([notation]) => notation.test(text));
  return respelling ? text.replace(...respelling) : text;
}
