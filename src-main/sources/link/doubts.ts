// What is not modelled in a link, sorted by how much of the prediction it could overturn.
import { basename } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { EM, STT, machineName } from '../../formats/elf/constants.ts';
import type { LinkCommand } from '../../model/link-command.ts';
import type { Doubts, LinkInput, LinkedFile, Unresolved } from '../../model/link.ts';
import { flagsOf, looksLinkable } from './command/pieces.ts';
import type { ReadCommand } from './command/read-command.ts';
import type { LinkState } from './resolve/link-state.ts';

export const notModelled = (what: string, reason = 'it is not modelled') =>
  unseenAt(
    'not-understood',
    what,
    reason,
    'Run the link, and then `linkscope check` on its output.',
  );

/** One entry for each reason that the symbols of some inputs are not known. */
function unknownInputs(inputs: LinkInput[], { unread }: LinkState): Unseen[] {
  const all = [
    ...inputs.flatMap(({ foundAt, content }) =>
      content.kind === 'unknown' ? [{ name: basename(foundAt), reason: content.reason }] : [],
    ),
    ...unread.filter(({ isDamaged }) => !isDamaged),
  ];
  return [...groupBy(all, ({ reason }) => reason)].map(([reason, alike]) => {
    const names = distinct(alike.map(({ name }) => name));
    return notModelled(listed(names), `${names.length > 1 ? 'each' : 'it'} ${reason}`);
  });
}

/**
 * The linker compiles an object of -ffat-lto-objects again, and drops the functions that nothing
 * calls. A name that only those use need not be defined.
 */
function droppableUsers(line: ReadCommand, state: LinkState, unresolved: Unresolved[]): Unseen[] {
  if (flagsOf(line.pieces).includes('-fno-lto') || state.settings.linker === 'lld') return [];
  const isUncalled = (name: string) => state.symbols.get(name)?.references.length === 0;
  const mayDrop = ({ file }: LinkedFile) =>
    file.kind === 'object' &&
    file.elf.sections.some(({ name }) => name.startsWith('.gnu.lto_')) &&
    file.globals.some(
      ({ name, kind, index }) =>
        kind === 'defined' && file.table?.type(index) === STT.FUNC && isUncalled(name),
    );
  const fatal = unresolved.filter(({ isFatal }) => isFatal);
  if (fatal.length === 0 || !fatal.every(({ users }) => users.length > 0 && users.every(mayDrop)))
    return [];
  const names = distinct(fatal.flatMap(({ users }) => users.map(({ name }) => name)));
  return [notModelled(listed(names), 'LTO may drop the code that uses an undefined name')];
}

/** The values of `-m` that fit the objects of each machine. */
const EMULATIONS = new Map<number, RegExp>([
  [EM.X86_64, /^elf(32)?_x86_64$/],
  [EM.I386, /^elf_i386$/],
  [EM.AARCH64, /^aarch64(linux|elf)/],
  [EM.PPC64, /^elf64l?ppc$/],
]);

/** GNU ld and mold stop at another machine's emulation, and gold and lld may pass over it. */
function foreignEmulation({ settings: { emulation }, objects }: LinkState): Unseen[] {
  const header = objects[0]?.file.elf.header;
  if (!emulation || !header || EMULATIONS.get(header.machine)?.test(emulation) !== false) return [];
  const reason = `the objects are for ${machineName(header)}, so most linkers refuse this`;
  return [
    unseenAt('not-understood', `-m ${emulation}`, reason, 'Drop it, or compile for that machine.'),
  ];
}

export function doubtsOf(
  command: LinkCommand,
  line: ReadCommand,
  inputs: LinkInput[],
  state: LinkState,
  unresolved: Unresolved[],
): Doubts {
  if (command.unread) {
    const only = [command.unread];
    return { everything: only, search: only, symbols: only };
  }
  const driver = basename(command.words[0] ?? '');
  const everything = [
    ...(command.unknowns ?? []),
    ...distinct(line.unknownOptions).map((option) =>
      notModelled(option, `this option of ${driver} is not modelled`),
    ),
    ...distinct(line.unlistedOptions).map((option) =>
      unseenAt(
        'not-understood',
        option,
        'the compiler that is installed here lists no such option, and would refuse it',
        'Correct its spelling, or load the compiler that the build uses.',
      ),
    ),
    ...line.marked.doubtful.map((path) =>
      unseenAt(
        'not-understood',
        path,
        `it starts with a byte order mark (BOM), which GCC refuses and ${driver} may`,
        'Save it as UTF-8 without the mark.',
      ),
    ),
    ...foreignEmulation(state),
    ...distinct(line.unknown).map((option) =>
      notModelled(option, 'this linker option is not modelled'),
    ),
  ];
  const search = [...everything, ...line.unknownAdditions.map((what) => notModelled(what))];
  const symbols = [
    ...unknownInputs(inputs, state),
    ...droppableUsers(line, state, unresolved),
    ...search,
  ];
  return { everything, search, symbols };
}

export const isBadInput = ({ content }: LinkInput) =>
  content.kind === 'missing' || content.kind === 'unusable';

/**
 * What could excuse an input that is missing or unusable. A driver that is not fully known may have
 * folders of its own, and may take a word that names no object for the value of an option.
 */
export function doubtsAbout({ spelling }: LinkInput, doubts: Doubts): Unseen[] {
  return looksLinkable(spelling) ? doubts.everything : doubts.search;
}
