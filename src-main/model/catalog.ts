import { attempt } from '../base/errors.ts';
import { isWithin, type Machine } from '../machine/machine.ts';
import type { Catalog } from '../rules/rule.ts';

/** An index may be out of date, damaged or of other roots. Its hints are kept where they hold. */
export function catalogOn(machine: Machine, open: () => Catalog): Catalog {
  const isPresent = (path: string) =>
    isWithin(machine.root, path) && machine.locate(path).kind === 'file';
  const present = (ask: (catalog: Catalog) => string[]) => {
    const paths = attempt(() => ask(open()));
    return paths instanceof Error ? [] : paths.filter(isPresent);
  };
  return {
    definersOf: (symbol) => present((catalog) => catalog.definersOf(symbol)),
    copiesOf: (name) => present((catalog) => catalog.copiesOf(name)),
  };
}
