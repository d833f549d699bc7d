/** Fortran allows 63 characters for each part. The bound keeps the patterns below quick. */
const LONGEST_NAME = 256;

/** Procedure or variable `p` of module `m`, as gfortran, Intel and flang spell it. */
const MODULE_MEMBERS = [
  /^__([a-z][a-z0-9_.]*)_MOD_(.+)$/,
  /^([a-z][a-z0-9_]*?)_mp_([a-z][a-z0-9_]*)_$/,
  /^_QM([a-z][a-z0-9_]*)(?:P|EC?)([a-z][a-z0-9_]*)$/,
];

/** Null if the name is not that of a module's member. */
export function moduleMemberOf(name: string): [module: string, member: string] | null {
  if (name.length > LONGEST_NAME || !(name.startsWith('_') || name.endsWith('_'))) return null;
  for (const spelling of MODULE_MEMBERS) {
    const [, module, member] = spelling.exec(name) ?? [];
    if (module && member) return [module, member];
  }
  return null;
}

/** The names that gfortran, Intel, nvfortran and flang give a module's procedure. */
export const spellingsOfMember = (module: string, member: string) => [
  `__${module}_MOD_${member}`,
  `${module}_mp_${member}_`,
  `${module}_${member}_`,
  `_QM${module}P${member}`,
];

/** `m::p`, or null if the name is not that of a module's member. */
export const fortranName = (name: string) => moduleMemberOf(name)?.join('::') ?? null;

/**
 * nvfortran writes `m_p_`, which could as well be a plain procedure. It is split only where the
 * module's own symbol `m_` exists; of several such modules, the longest name is taken.
 */
export function nvfortranName(name: string, exists: (name: string) => boolean): string | null {
  if (name.length > LONGEST_NAME || !/^[a-z][a-z0-9_]*_$/.test(name)) return null;
  for (let at = name.length - 3; at > 0; at--) {
    if (name[at] === '_' && exists(name.slice(0, at + 1))) {
      return `${name.slice(0, at)}::${name.slice(at + 1, -1)}`;
    }
  }
  return null;
}
