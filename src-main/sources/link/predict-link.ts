// Predicts a link from its command and its files. Nothing is run, and nothing is written.
import { InputError, attempt } from '../../base/errors.ts';
import { incompleteness } from '../../base/unseen.ts';
import { FATBIN_WRAPPER } from '../../facts/cuda.ts';
import { isListCutShort, namesExportedBy } from '../../formats/linkable/scripts.ts';
import type { Machine } from '../../machine/machine.ts';
import type { LinkCommand } from '../../model/link-command.ts';
import type { DeviceModule } from '../../model/link-device.ts';
import type { InputContent, InputTree, Link, LinkInput, LinkedLibrary } from '../../model/link.ts';
import { readCommand, type ReadCommand } from './command/read-command.ts';
import {
  deviceModulesOf,
  nvlinkInputs,
  predictDeviceLink,
  unlinkedAmong,
} from './device/device-link.ts';
import { doubtsAbout, doubtsOf, isBadInput, notModelled } from './doubts.ts';
import { exposures } from './exposure.ts';
import { MARKED, isMarked, textOf, tidyPath, under } from './files.ts';
import { InputFinder, flattened } from './find-inputs.ts';
import { fixedAddressesIn } from './fixed-addresses.ts';
import { keptSections, usesIn } from './kept-code.ts';
import { unwritableOutputs } from './outputs.ts';
import { relocationTypesOf } from './relocation-types.ts';
import { resolveByRank } from './resolve/by-rank.ts';
import { resolveInOrder } from './resolve/in-order.ts';
import { indirectNeedsOf, unseenNeeds } from './resolve/indirect-needs.ts';
import { resolveLazily } from './resolve/lazily.ts';
import { LinkState, isFromObject, isStrong } from './resolve/link-state.ts';
import { markProvided, unresolvedIn } from './unresolved.ts';

export interface LinkOptions {
  libraryPath?: string[];
  /** As if the whole line were one group, which shows what each input needs of the others. */
  ignoresOrder?: boolean;
  /** As if the line also had the object that `nvcc -dlink` makes of its inputs. */
  hasDeviceLink?: boolean;
}

function resolve(state: LinkState, tree: InputTree): void {
  const { linker } = state.settings;
  if (linker === 'lld') resolveLazily(state, flattened(tree));
  else if (linker === 'mold') resolveByRank(state, flattened(tree));
  else resolveInOrder(state, tree);
}

/** gold and lld drop an --as-needed library at the end, if no object file uses it. */
function neededLibraries(
  state: LinkState,
  inputs: LinkInput[],
  uses: Link['uses'],
): LinkedLibrary[] {
  const { linker, collectsSections } = state.settings;
  // In a group, GNU ld may take a library on its second round. It keeps its place on the line.
  const placeOf = ({ input }: LinkedLibrary) => (input ? inputs.indexOf(input) : Infinity);
  if (linker === 'bfd' || linker === 'mold')
    return state.libraries.toSorted((a, b) => placeOf(a) - placeOf(b));
  for (const symbol of state.symbols.values()) {
    const library = symbol.definition?.file;
    if (library?.kind !== 'library' || library.demand) continue;
    const user = symbol.references
      .filter(isFromObject)
      .find((each) => isStrong(each) || (symbol.isForced && linker === 'lld'));
    const isDropped = linker === 'lld' && collectsSections && !uses.has(symbol);
    if (user && !isDropped) library.demand = { symbol: symbol.name, by: user.file };
  }
  const insisted = new Set(
    inputs.filter(({ mode }) => !mode.asNeeded).map(({ content }) => content),
  );
  return state.libraries.filter(({ demand, file }) => demand || insisted.has(file));
}

/** The object that nvlink makes refers to every module, and so pulls each in. */
function pullIn({ settings }: ReadCommand, modules: DeviceModule[]): void {
  for (const { file } of modules) {
    const wrappers = file.globals.filter(({ name }) => name.startsWith(FATBIN_WRAPPER));
    settings.forced.push(...wrappers.map(({ name }) => ({ name, isRequired: false })));
  }
}

/** nvcc runs nvlink first. */
function withDeviceLink(
  machine: Machine,
  command: LinkCommand,
  line: ReadCommand,
  tree: InputTree,
) {
  if (line.driver.family !== 'nvcc') return { device: null, tree };
  const inputs = nvlinkInputs(machine, command, line, flattened(tree));
  const device = predictDeviceLink(machine, line.allPieces, inputs);
  if (device?.isWholeLink) {
    Object.assign(line.settings, { kind: 'relocatable', versionScripts: [] });
    return { device, tree: inputs };
  }
  pullIn(line, unlinkedAmong(device?.modules ?? [], inputs));
  return { device, tree };
}

function undefinedExportsOf(
  { settings, symbols }: LinkState,
  inputs: LinkInput[],
  read: (path: string) => string,
): string[] {
  const { allowsUndefinedVersions, versionScripts, linker } = settings;
  // mold only warns, and lld is content with a member that it could have taken.
  if (allowsUndefinedVersions || linker === 'mold') return [];
  const isOffered = (name: string) =>
    inputs.some(
      ({ content }) => content.kind === 'archive' && content.membersDefining(name).length > 0,
    );
  return namesExportedBy(versionScripts.map(read).join('\n')).filter((name) => {
    const { definition, isProvided } = symbols.get(name) ?? {};
    return (
      definition?.file.kind !== 'object' && !isProvided && !(linker === 'lld' && isOffered(name))
    );
  });
}

export function predictLink(
  machine: Machine,
  command: LinkCommand,
  options: LinkOptions = {},
): Link {
  const { libraryPath = [], ignoresOrder = false, hasDeviceLink = false } = options;
  const line = readCommand(machine, command);
  const { settings } = line;
  const finder = new InputFinder(machine, command, settings);
  const { device, tree } = withDeviceLink(machine, command, line, finder.findAll(line.inputs));
  const inputs = flattened(tree);
  if (hasDeviceLink)
    pullIn(line, inputs.filter(({ piece }) => piece !== null).flatMap(deviceModulesOf));
  const unwritable = unwritableOutputs(machine, command, settings, inputs);
  settings.output = tidyPath(machine, under(command.folder, settings.output));

  const state = new LinkState(settings);
  if (!device?.isWholeLink) resolve(state, ignoresOrder ? [tree] : tree);
  for (const { input, name, reason, isDamaged } of state.unread) {
    if (isDamaged)
      input.content = { kind: 'unusable', reason: `has a bad member, ${name}: ${reason}` };
  }
  const search = { machine, command, settings, inputs, libraryPath };
  const direct = [...state.libraries];
  const opensNeeds =
    settings.linker === 'bfd' &&
    !(settings.allowsUndefinedInLibraries ?? settings.kind === 'shared');
  const indirectNeeds = opensNeeds ? indirectNeedsOf(search, direct) : [];
  for (const { library } of indirectNeeds) if (library) state.addLibrary(library);
  markProvided(state, hasDeviceLink || device !== null || line.driver.family === 'nvhpc');

  /** For a file that is no input, and that stops the link as a bad one does. */
  const addBadFile = (path: string, content?: InputContent) => {
    const mode = { asNeeded: false, wholeArchive: false, staticOnly: false };
    const [named] = flattened(finder.findAll([{ spelling: path, piece: null, mode }]));
    if (named) inputs.push({ ...named, content: content ?? named.content });
  };
  for (const path of line.marked.refused) addBadFile(path, MARKED);
  const readScript = (path: string) => {
    const foundAt = under(command.folder, path);
    const text = attempt(() => textOf(machine, foundAt));
    const isRead = !(text instanceof InputError);
    // GNU ld only warns of the mark.
    if (isRead && settings.linker !== 'bfd' && isMarked(machine, foundAt)) addBadFile(path, MARKED);
    if (isRead && !isListCutShort(text)) return text;
    const content = { kind: 'unusable', reason: 'is cut short: it does not end in "};"' } as const;
    addBadFile(path, isRead ? content : undefined);
    return '';
  };
  const exposureOf = exposures(state, readScript);
  const undefinedExports = undefinedExportsOf(state, inputs, readScript);
  const kept = keptSections(state, exposureOf);
  const uses = usesIn(state, kept);
  const header = state.objects[0]?.file.elf.header;
  const types = relocationTypesOf(header);
  const unresolved = unresolvedIn(state, uses, exposureOf);
  const duplicates = settings.allowsDuplicates ? [] : state.duplicates;
  const fixedAddresses = types ? fixedAddressesIn(state, kept, types, exposureOf) : [];

  const doubts = doubtsOf(command, line, inputs, state, unresolved);
  doubts.symbols = [...doubts.symbols, ...unseenNeeds(indirectNeeds), ...(device?.unseen ?? [])];
  const unseen = [
    ...doubts.symbols,
    ...(header && !types
      ? [
          notModelled(
            settings.output,
            'position independence and the output are checked on x86-64 and aarch64 only',
          ),
        ]
      : []),
  ];
  const hasUnknownSymbols = doubts.symbols.length > 0;
  const { faults = [], unseen: unseenOfDevice = [] } = device ?? {};
  const clashes =
    duplicates.length > 0 ||
    fixedAddresses.some(({ isFatal }) => isFatal) ||
    (unseenOfDevice.length === 0 && faults.some(({ kind }) => kind !== 'undefined'));
  const lacksSymbols =
    unresolved.some(({ isFatal }) => isFatal) || undefinedExports.length + faults.length > 0;
  const fails =
    inputs.some((input) => isBadInput(input) && doubtsAbout(input, doubts).length === 0) ||
    ((clashes || unwritable.length > 0) && doubts.everything.length === 0) ||
    (lacksSymbols && !hasUnknownSymbols);
  const otherwise = unseen.length > 0 ? 'unknown' : 'succeeds';
  return {
    ...search,
    pieces: line.pieces,
    searchFolders: finder.folders,
    objects: state.objects,
    needs: neededLibraries(state, inputs, uses).filter((library) => direct.includes(library)),
    indirectNeeds,
    symbols: state.symbols,
    uses,
    exposureOf,
    unresolved,
    duplicates,
    fixedAddresses,
    undefinedExports,
    unwritable,
    device,
    doubts,
    hasUnknownSymbols,
    outcome: fails ? 'fails' : otherwise,
    notices: command.unread ? [] : line.notices,
    ...incompleteness(unseen),
  };
}
