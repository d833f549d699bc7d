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

/** The readable form of an Itanium C++ name, which may carry an `@VERSION`. */
export function cxxName(name: string): string {
  const at = name.indexOf('@');
  if (at >= 0) return cxxName(name.slice(0, at)) + name.slice(at);
  const text = demangle(name);
  if (!text.startsWith('{')) return text;
  const respelling = RESPELLINGS.find(([notation]) => notation.test(text));
  return respelling ? text.replace(...respelling) : text;
}
