// A linker complains only of references in code that it keeps. It drops repeated COMDAT groups,
// and under --gc-sections every section that nothing leads to.
import { cached, groupBy, perObject } from '../../base/collections.ts';
import { sectionBoundedBy } from '../../facts/linker-names.ts';
import { SHF } from '../../formats/elf/constants.ts';
import type { Section } from '../../formats/elf/sections.ts';
import type { ObjectFile, SymbolUse } from '../../formats/linkable/object-file.ts';
import type { Link, LinkSymbol, LinkedObject } from '../../model/link.ts';
import type { LinkState } from './resolve/link-state.ts';

const SHF_GNU_RETAIN = 0x200000;
const ALWAYS_KEPT = /^\.(init|fini|(preinit|init|fini)_array|ctors|dtors|jcr|note)(\.|$)/;

export interface KeptSection {
  object: LinkedObject;
  section: Section;
  uses: SymbolUse[];
}

/** The global symbol that a relocation names; undefined for a local one. */
export function targetOf(state: LinkState, { file }: LinkedObject, use: SymbolUse) {
  const entry = file.globalAt(use.symbol);
  return entry && state.symbols.get(state.targetOf(entry));
}

/**
 * What each function's section uses through the unwinding tables: its exception table, and the
 * routine that reads it. There, a function's entry starts with a reference to its code.
 */
const unwindingUses = perObject((file: ObjectFile) => {
  const byFunction = new Map<Section, SymbolUse[]>();
  const tables = file.elf.section('.eh_frame');
  let owner: Section | undefined;
  let routine: SymbolUse[] = [];
  for (const use of (tables && file.uses().get(tables)) ?? []) {
    const section = file.sectionOf(use.symbol);
    if (file.globalAt(use.symbol)) routine = [use];
    else if (section && section.flags & SHF.EXECINSTR) owner = section;
    else if (owner) cached(byFunction, owner, (): SymbolUse[] => []).push(use, ...routine);
  }
  return byFunction;
});

const groupsBySection = perObject(
  ({ groups }: ObjectFile) =>
    new Map(groups.flatMap(({ sections }) => sections.map((index) => [index, sections] as const))),
);

function loadedSections({ file, discarded }: LinkedObject): Section[] {
  return file.elf.sections.filter(({ index, flags }) => flags & SHF.ALLOC && !discarded.has(index));
}

function reachedSections(state: LinkState, exposureOf: Link['exposureOf']): KeptSection[] {
  const kept: KeptSection[] = [];
  const seen = new Map<LinkedObject, Set<Section>>();
  const keep = (object: LinkedObject, section: Section | undefined) => {
    const own = cached(seen, object, () => new Set<Section>());
    if (!section || own.has(section) || object.discarded.has(section.index)) return;
    own.add(section);
    const { file } = object;
    const uses = [...(file.uses().get(section) ?? []), ...(unwindingUses(file).get(section) ?? [])];
    if (section.name !== '.eh_frame') kept.push({ object, section, uses });
  };
  const all = state.objects.flatMap((object) =>
    loadedSections(object).map((section) => ({ object, section })),
  );
  const byName = groupBy(all, ({ section }) => section.name);
  const keepDefinition = ({ name, definition }: LinkSymbol) => {
    if (definition?.file.kind === 'object') {
      return keep(definition.file, definition.file.file.sectionOf(definition.entry.index));
    }
    const bounded = sectionBoundedBy(name) ?? '';
    for (const { object, section } of bounded ? (byName.get(bounded) ?? []) : [])
      keep(object, section);
  };

  for (const { object, section } of all) {
    if (section.flags & SHF_GNU_RETAIN || ALWAYS_KEPT.test(section.name)) keep(object, section);
  }
  for (const symbol of state.symbols.values()) {
    if (symbol.isForced || exposureOf(symbol).isExported) keepDefinition(symbol);
  }
  // The list grows as it is walked.
  for (const { object, section, uses } of kept) {
    const { file } = object;
    for (const index of groupsBySection(file).get(section.index) ?? [])
      keep(object, file.elf.sections[index]);
    for (const use of uses) {
      const symbol = targetOf(state, object, use);
      if (symbol) keepDefinition(symbol);
      else keep(object, file.sectionOf(use.symbol));
    }
  }
  return kept;
}

export function keptSections(state: LinkState, exposureOf: Link['exposureOf']): KeptSection[] {
  if (state.settings.collectsSections) return reachedSections(state, exposureOf);
  return state.objects.flatMap((object) =>
    [...object.file.uses()]
      .filter(([{ index }]) => !object.discarded.has(index))
      .map(([section, uses]) => ({ object, section, uses })),
  );
}

export function usesIn(state: LinkState, kept: KeptSection[]): Link['uses'] {
  const all: Link['uses'] = new Map();
  for (const { object, uses } of kept) {
    for (const use of uses) {
      const symbol = targetOf(state, object, use);
      if (!symbol) continue;
      const { objects, types } = cached(all, symbol, () => ({
        objects: new Set<LinkedObject>(),
        types: new Set<number>(),
      }));
      objects.add(object);
      types.add(use.type);
    }
  }
  return all;
}
