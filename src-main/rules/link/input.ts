import { cached } from '../../base/collections.ts';
import type { Catalog } from '../../model/catalog.ts';
import type { Link } from '../../model/link.ts';
import { predictLink } from '../../sources/link/predict-link.ts';

/** What the advised `nvcc -dlink` writes. A trial takes it to be there. */
export const DEVICE_LINK_OBJECT = 'device-link.o';

export interface LinkRuleInput {
  link: Link;
  catalog: Catalog;
  /** The same link with other words. Each line is predicted once in a check. */
  under(words: string[]): LinkRuleInput;
}

export function linkRuleInput(link: Link, catalog: Catalog): LinkRuleInput {
  const { machine, command, libraryPath } = link;
  const tried = new Map<string, LinkRuleInput>();
  const under = (words: string[]): LinkRuleInput =>
    cached(tried, JSON.stringify(words), () => {
      const hasDeviceLink =
        words.includes(DEVICE_LINK_OBJECT) && !command.words.includes(DEVICE_LINK_OBJECT);
      const existing = hasDeviceLink ? words.filter((word) => word !== DEVICE_LINK_OBJECT) : words;
      const changed = predictLink(
        machine,
        { ...command, words: existing },
        { libraryPath, hasDeviceLink },
      );
      return { link: changed, catalog, under };
    });
  return { link, catalog, under };
}
