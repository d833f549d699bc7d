import { isUnloaded, type Binding, type Process } from '../loader/process.ts';

/** One binding for each symbol, version, referrer and winner: classes that agree are one row. */
export function distinctBindings(process: Process): Binding[] {
  const rows: Binding[] = [];
  for (const object of process.objects) {
    if (isUnloaded(object)) continue;
    const byName = new Map<string, Binding[]>();
    for (const binding of object.bindings) {
      const { name, version } = binding.reference;
      const earlier = byName.get(name);
      const isSame = (other: Binding) =>
        other.to === binding.to && other.reference.version?.name === version?.name;
      if (earlier?.some(isSame)) continue;
      byName.set(name, earlier ? [...earlier, binding] : [binding]);
      rows.push(binding);
    }
  }
  return rows;
}
