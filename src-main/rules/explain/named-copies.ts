// Variables of one name in two files are usually separate on purpose, so `check` is quiet about
// them. If a ticket about duplicated state names one, it was meant to be shared.
import { basename } from 'node:path';
import { isPublished } from '../../analysis/origin.ts';
import { variablesOf } from '../../analysis/variables/variables.ts';
import { attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { Machine } from '../../machine/machine.ts';
import { namesInWords } from './account.ts';

const MOST_VARIABLES = 3;

export function aboutNamedCopies(machine: Machine, files: string[], words: string): string[] {
  const own = files.filter((path) => !isPublished(machine, path));
  const sentences = [...namesInWords(words)].flatMap((name) => {
    const hashed = hashedName(name);
    const defines = (path: string) =>
      attempt(() => variablesOf(machine.open(path).elf).named(name, hashed) !== undefined) === true;
    const holders = own.filter(defines).map((path) => basename(path));
    if (holders.length < 2) return [];
    return `The text names ${name}, and ${listed(holders)} each define a variable of that name. Those stay apart if one is hidden, or if they are opened without RTLD_GLOBAL. To share it, define it once, in a shared library that each links.`;
  });
  return sentences.slice(0, MOST_VARIABLES);
}
