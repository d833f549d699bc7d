// "A module that was compiled using NumPy 1.x cannot be run in NumPy 2"
//
// An extension reaches NumPy through a table of functions, which NumPy 2 laid out anew. The code
// that fetches the table is in NumPy's headers, so its strings show which headers were used.
import * as v from 'valibot';
import { recordsAround } from '../../analysis/install/records.ts';
import { importedNames } from '../../analysis/objects.ts';
import { NUMPY_FETCH_CALL, NUMPY_FETCH_ERROR, NUMPY_TABLE_MODULES } from '../../facts/numpy.ts';
import type { Probe } from '../../formats/binary.ts';
import type { Machine } from '../../machine/machine.ts';

/** The fetch is compiled into the extension itself. Only a framework's own core has more constants. */
const MOST_BYTES_SEARCHED = 16 * 2 ** 20;

/** The major release of NumPy's headers; null if the file shows none. */
export const NUMPY_HEADERS: Probe<1 | 2 | null> = {
  id: 'numpy-headers',
  schema: v.nullable(v.picklist([1, 2])),
  run({ elf, source }) {
    const symbols = elf.dynamicSymbols;
    if (!symbols || !importedNames(symbols).includes(NUMPY_FETCH_CALL)) return null;
    const constants = elf.section('.rodata');
    if (!constants || constants.size > MOST_BYTES_SEARCHED) return null;
    if (constants.offset + constants.size > source.size) return null;
    const bytes = source.read(constants.offset, constants.size);
    if (!bytes.includes(NUMPY_FETCH_ERROR)) return null;
    if (bytes.includes(NUMPY_TABLE_MODULES[2])) return 2;
    return bytes.includes(NUMPY_TABLE_MODULES[1]) ? 1 : null;
  },
};

/** The NumPy of a file's environment, if it is 2 or later. A venv's own comes before its base's. */
export function numpy2Around(machine: Machine, path: string) {
  const numpy = recordsAround(machine, path).packages.find(
    ({ name, replaced }) => name === 'numpy' && !replaced,
  );
  return numpy && parseInt(numpy.version) >= 2 ? numpy : undefined;
}
