import { isUnloaded, type Binding, type Process } from '../model/process.ts';

/**
 * One binding for each symbol, referrer and winner. A file that both calls a function and takes its
 * address has two references to it, which are one row if they agree.
 */
export function distinctBindings(process: Process): Binding[] {
  const rows: Binding[] = [];
  for (const object of process.objects) {
    if (isUnloaded(object)) continue;
    const winners = new Array<Binding['to']>(object.symbols?.table.count ?? 0);
    object.bindings.forEach((binding) => {
      if (winners[binding.index] === binding.to) return;
      winners[binding.index] = binding.to;
      rows.push(binding);
    });
  }
  return rows;
}
