// Which references stay unmet, and whether the linker stops at them.
import { distinct } from '../../base/collections.ts';
import { isDeviceRegistration } from '../../facts/cuda.ts';
import { SET_BY_LINKER, TLS_LOOKUP, sectionBoundedBy } from '../../facts/linker-names.ts';
import { withoutVersion } from '../../formats/linkable/global-symbol.ts';
import type { Link, LinkSymbol, LinkedFile, LinkedLibrary, Unresolved } from '../../model/link.ts';
import { isFromObject, isStrong, isStrongAsOne, type LinkState } from './resolve/link-state.ts';

/** Marks the names that the linker defines itself, and those of a device link that the driver makes. */
export function markProvided(state: LinkState, makesDeviceLink: boolean): void {
  const hasSection = (name: string) => state.objects.some(({ file }) => file.elf.section(name));
  for (const symbol of state.symbols.values()) {
    if (symbol.definition) continue;
    const { name } = symbol;
    const bounded = sectionBoundedBy(name);
    symbol.isProvided ||=
      SET_BY_LINKER.test(name) ||
      (bounded !== undefined && hasSection(bounded)) ||
      (makesDeviceLink && isDeviceRegistration(name)) ||
      // A program's thread-local variables are reached directly, so the calls are rewritten.
      (state.settings.isStatic && name === TLS_LOOKUP);
  }
}

function ofObjects(
  { settings }: LinkState,
  symbol: LinkSymbol,
  uses: Link['uses'],
): Unresolved | null {
  const { linker, kind, allowsUndefined, forced } = settings;
  const { definition, references, visibility } = symbol;
  const own = references.filter(isFromObject);
  const strongUsers = own.filter(isStrong).map(({ file }) => file);
  if (definition) {
    // GNU ld will not let an object use a library that only another library names.
    const isIndirect = definition.file.kind === 'library' && definition.file.input === null;
    return isIndirect && strongUsers.length > 0
      ? { symbol, users: strongUsers, isFatal: true }
      : null;
  }
  const isRequired = forced.some(({ name, isRequired }) => isRequired && name === symbol.name);
  const isAliased = [...settings.aliases.values()].includes(symbol.name);
  if (isRequired || isAliased) return { symbol, users: strongUsers, isFatal: true };
  const isWanted =
    linker === 'gold'
      ? isStrongAsOne({ ...symbol, isForced: false }, linker)
      : symbol.isForced || (linker === 'bfd' ? references : own).some(isStrong);
  let users: LinkedFile[] = [...(uses.get(symbol)?.objects ?? [])];
  // mold judges each reference by itself, and the others the symbol as a whole.
  if (linker === 'mold') users = users.filter((user) => strongUsers.includes(user));
  if (!isWanted || users.length === 0) return null;
  const mayWait = visibility === 0 && !symbol.name.includes('@');
  return { symbol, users, isFatal: !(mayWait && (allowsUndefined ?? kind === 'shared')) };
}

/**
 * The libraries whose references are checked. gold and lld skip one with a need that is not on the
 * line.
 */
function checkedLibraries({ settings, libraries }: LinkState): Set<LinkedLibrary> {
  const { linker, kind, allowsUndefinedInLibraries } = settings;
  if (linker === 'mold' || (allowsUndefinedInLibraries ?? kind === 'shared')) return new Set();
  const names = new Set(libraries.map(({ name }) => name));
  const isKnown = ({ file }: LinkedLibrary) => file.needs.every((name) => names.has(name));
  return new Set(linker === 'bfd' ? libraries : libraries.filter(isKnown));
}

function isMetForLibraries(state: LinkState, symbol: LinkSymbol, exposureOf: Link['exposureOf']) {
  const { linker, collectsSections } = state.settings;
  const { name, definition, references } = symbol;
  if (definition?.file.kind === 'object') return linker !== 'bfd' || exposureOf(symbol).isExported;
  if (definition) return true;
  const own = references.filter(isFromObject);
  if (linker === 'lld' || (linker === 'gold' && own.length === 0))
    return !isStrongAsOne(symbol, linker);
  if (own.length > 0 && (linker === 'gold' || !collectsSections)) return true;
  if (name.includes('@'))
    return state.symbols.get(withoutVersion(name))?.definition?.file.kind === 'object';
  // ld.so would let a reference with no version take a library's oldest one, though it is hidden.
  return state.libraries.some(({ file }) => file.hasOldestVersion(name));
}

export function unresolvedIn(
  state: LinkState,
  uses: Link['uses'],
  exposureOf: Link['exposureOf'],
): Unresolved[] {
  if (state.settings.kind === 'relocatable') return [];
  const checked = checkedLibraries(state);
  const unresolved: Unresolved[] = [];
  for (const symbol of state.symbols.values()) {
    if (symbol.isProvided || (symbol.references.length === 0 && !symbol.isForced)) continue;
    const own = ofObjects(state, symbol, uses);
    // gold checks only the first file that refers to a name, so if that one is exempt there is no
    // error.
    const judged = symbol.references.slice(0, state.settings.linker === 'gold' ? 1 : undefined);
    const libraries = judged
      .filter(({ file, entry }) => file.kind === 'library' && !entry.weak && checked.has(file))
      .map(({ file }) => file);
    if (libraries.length > 0 && !isMetForLibraries(state, symbol, exposureOf)) {
      unresolved.push({
        symbol,
        users: distinct([...(own?.users ?? []), ...libraries]),
        isFatal: true,
      });
    } else if (own) {
      unresolved.push(own);
    }
  }
  return unresolved;
}
