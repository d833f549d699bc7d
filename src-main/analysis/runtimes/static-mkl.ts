// Which of MKL's interface layers was linked into a file from an archive. Only its code can tell:
// Intel Fortran's zdotc takes a sixth argument, since its first is the place for the result.
import * as v from 'valibot';
import { COMPLEX_DOT_PRODUCT, MKL_KERNEL_PREFIX } from '../../facts/mkl.ts';
import type { Probe } from '../../formats/binary.ts';
import { Functions } from '../../formats/code/functions.ts';
import {
  NO_REGISTER,
  instructionsFrom,
  isCall,
  type Instruction,
} from '../../formats/code/instructions.ts';
import type { CodeSlice } from '../../formats/code/slices.ts';
import { EM, SHT, STB, STT } from '../../formats/elf/constants.ts';
import { pickSymbols } from '../../formats/elf/symbol-sections.ts';

const [FIFTH_ARGUMENT, SIXTH_ARGUMENT] = [8, 9];
const STORE = 0x89;

/** The registers whose values a move or a load uses. */
function sourcesOf({ opcode, reg, rm, base, index }: Instruction): number[] {
  if (opcode === STORE) return [reg, base, index];
  return [0x63, 0x8b, 0x8d].includes(opcode) ? [rm, base, index] : [base, index];
}

function conventionOf(code: CodeSlice): 'gf' | 'intel' | null {
  let usesFifth = false;
  for (const each of instructionsFrom(code)) {
    const sources = sourcesOf(each);
    if (sources.includes(SIXTH_ARGUMENT)) return 'intel';
    usesFifth ||= sources.includes(FIFTH_ARGUMENT);
    const hasOperands = each.hasMemory || each.rm !== NO_REGISTER;
    const setsSixth = hasOperands && [each.reg, each.rm].includes(SIXTH_ARGUMENT);
    if (setsSixth || isCall(each)) break;
  }
  return usesFifth ? 'gf' : null;
}

const InterfaceSchema = v.nullable(
  v.object({ variant: v.picklist(['gf', 'intel']), symbols: v.array(v.string()) }),
);

/** Null unless the file holds one of MKL's complex dot products, and is not stripped. */
export const staticMklInterface: Probe<v.InferOutput<typeof InterfaceSchema>> = {
  id: 'static-mkl-interface',
  schema: InterfaceSchema,
  run({ elf }) {
    const section = elf.sections.find(({ type }) => type === SHT.SYMTAB);
    if (!section || elf.header.machine !== EM.X86_64) return null;
    const { table, picked } = pickSymbols(elf, section, false, (all) =>
      all.ofTypes(STT.FUNC).filter((at) => all.isDefined(at) && all.binding(at) !== STB.WEAK),
    );
    const products = picked.filter(({ name }) => COMPLEX_DOT_PRODUCT.test(name));
    const [first] = products;
    if (!first || !picked.some(({ name }) => name.startsWith(MKL_KERNEL_PREFIX))) return null;
    const code = new Functions(elf).codeAt(table.value(first.index), table.size(first.index));
    const variant = conventionOf(code);
    return variant && { variant, symbols: products.map(({ name }) => name) };
  },
};
