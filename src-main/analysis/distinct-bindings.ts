import { isUnloaded, type Binding, type Process } from '../model/process.ts';

const isSameRow = (a: Binding, b: Binding) =>
  a.to === b.to &&
  a.reference.name === b.reference.name &&
  a.reference.version?.name === b.reference.version?.name;

/** One binding for each symbol, version, referrer and winner: classes that agree are one row. */
export function distinctBindings(process: Process): Binding[] {
  const rows: Binding[] = [];
  for (const object of process.objects) {
    if (isUnloaded(object)) continue;
    const byHash = new Map<number, Binding[]>();
    for (const binding of object.bindings) {
      const earlier = byHash.get(binding.reference.hash);
      if (earlier?.some((other) => isSameRow(other, binding))) continue;
      if (earlier) earlier.push(binding);
      else byHash.set(binding.reference.hash, [binding]);
      rows.push(binding);
    }
  }
  return rows;
}
