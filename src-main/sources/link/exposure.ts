// Which of the output's own symbols other files can see, and which they can take over.
import { basename } from 'node:path';
import { cached } from '../../base/collections.ts';
import { STT, STV } from '../../formats/elf/constants.ts';
import { withoutVersion } from '../../formats/linkable/global-symbol.ts';
import { parseSymbolList } from '../../formats/linkable/scripts.ts';
import { globMatcher } from '../../formats/names/glob.ts';
import type { Exposure, LinkSymbol } from '../../model/link.ts';
import type { LinkState } from './resolve/link-state.ts';

const INTERNAL: Exposure = { isExported: false, isInterposable: false, version: null };

export function exposures(
  { settings, libraries }: LinkState,
  read: (path: string) => string,
): (symbol: LinkSymbol) => Exposure {
  const { kind, symbolic, exportsAll, excludedArchives, dynamicLists } = settings;
  const scripted = parseSymbolList(settings.versionScripts.map(read).join('\n'));
  const listed = parseSymbolList(dynamicLists.map(read).join('\n'));
  const patterns = settings.exportPatterns.map(globMatcher);
  const mentioned = new Set(
    libraries.flatMap(({ file }) => file.references().map(({ name }) => withoutVersion(name))),
  );

  function exposureOf({ name, definition, visibility }: LinkSymbol): Exposure {
    if (definition?.file.kind !== 'object') return INTERNAL;
    const { member, input, file } = definition.file;
    const isExcluded =
      member !== null &&
      ['ALL', basename(input.foundAt)].some((each) => excludedArchives.includes(each));
    const { isGlobal = true, version = null } = scripted(name) ?? {};
    if (isExcluded || !isGlobal || (visibility !== 0 && visibility !== STV.PROTECTED))
      return INTERNAL;
    const isAskedFor = listed(name) !== undefined || patterns.some((matches) => matches(name));
    if (kind !== 'shared') {
      // A program exports only what a library of the link mentions.
      const isShared =
        mentioned.has(name) || libraries.some((library) => library.file.definition(name));
      return { isExported: exportsAll || isAskedFor || isShared, isInterposable: false, version };
    }
    const isFunction = file.table?.type(definition.entry.index) === STT.FUNC;
    const isBound =
      symbolic === 'all' || dynamicLists.length > 0 || (symbolic !== null && isFunction);
    return {
      isExported: true,
      isInterposable: visibility === 0 && (isAskedFor || !isBound),
      version,
    };
  }

  const known = new Map<LinkSymbol, Exposure>();
  return (symbol) => cached(known, symbol, () => exposureOf(symbol));
}
