// What two builds of a library offer. An export that went, or a variable that changed its size,
// breaks programs that were linked against the old build, also those that are not being compared.
import { distinct } from '../base/collections.ts';
import { counted, listed } from '../base/text.ts';
import { isLinkerMade } from '../facts/linker-names.ts';
import { STB, STT } from '../formats/elf/constants.ts';
import { readableName } from '../formats/names/readable.ts';
import type { LoadedObject } from '../model/process.ts';
import { symbolsText, type Difference } from './change.ts';
import type { Matched, Pairing } from './pairs.ts';

interface Export {
  name: string;
  /** Null for a function, whose size matters to no caller. */
  size: number | null;
  /** Weak and unique names are inline code and templates, which come and go with the optimiser. */
  isPromised: boolean;
}

/** By `name@version`. */
function exportsOf({ symbols }: LoadedObject): Map<string, Export> {
  const exports = new Map<string, Export>();
  if (!symbols) return exports;
  for (const { index, name, defined, binding, type, size } of symbols.table) {
    if (!defined || binding === STB.LOCAL || symbols.table.isHidden(index)) continue;
    if (isLinkerMade(name) || symbols.versions.defined.has(name)) continue;
    exports.set(`${name}@${symbols.versions.of(index)?.name ?? ''}`, {
      name,
      size: type === STT.OBJECT || type === STT.TLS ? size : null,
      isPromised: binding === STB.GLOBAL,
    });
  }
  return exports;
}

function differencesOf(pair: Matched): Difference[] {
  const [before, after] = [exportsOf(pair.a), exportsOf(pair.b)];
  const namesIn = (exports: Map<string, Export>) =>
    new Set([...exports.values()].map(({ name }) => name));
  const [oldNames, newNames] = [namesIn(before), namesIn(after)];
  // A program that was linked before the library had versions takes any of them.
  const isKept = (key: string, name: string) =>
    after.has(key) || (key.endsWith('@') && newNames.has(name));
  const gone = [...before].filter(
    ([key, { name, isPromised }]) => isPromised && !isKept(key, name),
  );
  const spelled = gone.map(([key, { name }]) => (newNames.has(name) ? key : name));
  const added = [...after.values()].filter(
    ({ name, isPromised }) => isPromised && !oldNames.has(name),
  );
  const resized = [...before].flatMap(([key, { name, size }]) => {
    const now = after.get(key)?.size ?? null;
    return size === null || now === null || size === now ? [] : { name, size, now };
  });
  const sizes = resized.map(({ name, size, now }, at) => {
    const readable = at < 3 ? readableName(name) : name;
    return `${readable} ${now > size ? 'grew' : 'shrank'} from ${size} to ${counted(now, 'byte')}`;
  });

  const change = (summary: string, exports: { name: string }[]): Difference[] => {
    const symbols = distinct(exports.map(({ name }) => name));
    const parties = { subjects: [pair], others: [], before: null, after: null };
    return symbols.length > 0 ? [{ kind: 'export', summary, symbols, ...parties }] : [];
  };
  return [
    ...change(
      `${pair.name} no longer exports ${symbolsText(spelled)}`,
      gone.map(([, each]) => each),
    ),
    ...change(`In ${pair.name}, ${listed(sizes, 2)}`, resized),
    // Below a program, a library that gained a name changes nothing unless a winner changes too.
    ...change(
      `${pair.name} now exports ${symbolsText(added.map(({ name }) => name))}`,
      pair.b.role === 'program' ? added : [],
    ),
  ];
}

export function exportDifferences({ matched }: Pairing): Difference[] {
  return matched
    .filter(({ a, b }) => a.binary !== b.binary && b.binary.elf.kind === 'library')
    .flatMap(differencesOf);
}
