const MIB = 1024 * 1024;

/** Each is above what real software needs; past one, a file is refused by name. */
export const LIMITS = {
  tableBytes: 512 * MIB,
  symbolsPerTable: 10_000_000,
  /** Names may overlap in a string table, so their sum needs a bound of its own. */
  nameBytesPerTable: 512 * MIB,
  sections: 1_000_000,
  dynamicEntries: 65_536,
  versions: 32_767,
  archiveMembers: 200_000,
  loadedObjects: 10_000,
  symlinksPerPath: 40,
};
