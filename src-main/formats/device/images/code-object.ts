// GPU machine code, which both vendors keep in ELF files: cubins and AMD code objects.
import { InputError } from '../../../base/errors.ts';
import { EM, SHT, STT } from '../../elf/constants.ts';
import { ElfFile } from '../../elf/elf-file.ts';
import type { ElfHeader, HeaderTable } from '../../elf/header.ts';
import type { ByteSource } from '../../source.ts';
import { UNKNOWN, foundImage } from '../container.ts';
import { amdTargetOfFlags } from './amd-targets.ts';
import { partOf, storedPlain, type Parsed, type Span } from './span.ts';

export const ELF_MAGIC = Buffer.from('\x7fELF', 'latin1');

export const STO_CUDA_ENTRY = 0x10;
const STT_AMDGPU_HSA_KERNEL = 10;
const KERNEL_DESCRIPTOR = '.kd';
/** CUDA 13 moved the SM number, and then the `a` suffix. */
const CUDA_13_ABI = 8;
const COMPAT_ARCH_SPECIFIC = 9;
const COMPAT_SIZED_FORMAT = 4;

export function isDeviceMachine({ machine }: ElfHeader): boolean {
  return machine === EM.CUDA || machine === EM.AMDGPU;
}

/** `.nv.compat` is a list of {u8 format, u8 attribute, u16 value or size of what follows}. */
function compatSaysArchSpecific(cubin: ElfFile): boolean {
  const section = cubin.section('.nv.compat');
  if (!section) return false;
  const records = cubin.read(section.offset, section.size, 'cubin attributes');
  for (let at = 0; at + 4 <= records.length; at += 4) {
    if (records.u8(at + 1) === COMPAT_ARCH_SPECIFIC) return records.u8(at + 2) === 1;
    if (records.u8(at) === COMPAT_SIZED_FORMAT) at += records.u16(at + 2);
  }
  return false;
}

function cubinArch(cubin: ElfFile): string {
  const { flags, abiVersion } = cubin.header;
  if (abiVersion < CUDA_13_ABI) return `sm_${flags & 0xff}${flags & 0x800 ? 'a' : ''}`;
  const isSpecific = flags & 0x8 || compatSaysArchSpecific(cubin);
  return `sm_${(flags >> 8) & 0xff}${isSpecific ? 'a' : ''}`;
}

/** An embedded ELF file states no size, so it ends where its last part does. */
function extentOf(elf: ElfFile): number {
  const endOf = (table: HeaderTable) => table.offset + table.count * table.entrySize;
  return elf.sections
    .filter(({ type }) => type === SHT.PROGBITS || type === SHT.SYMTAB)
    .reduce(
      (end, { offset, size }) => Math.max(end, offset + size),
      Math.max(endOf(elf.header.sectionTable), endOf(elf.header.segmentTable)),
    );
}

export function readCodeObject(span: Span): Parsed {
  const elf = new ElfFile(span);
  const { header } = elf;
  if (!isDeviceMachine(header) || elf.sections.length === 0) {
    throw new InputError(span.name, 'an ELF image that is neither a cubin nor an AMD code object');
  }
  const size = extentOf(elf);
  const stored = { size, content: storedPlain(partOf(span, 0, size)) };
  span.budget.addImage(size);
  if (header.machine === EM.CUDA) {
    return { images: [foundImage({ ...stored, kind: 'cubin', arch: cubinArch(elf) })], size };
  }
  const target = amdTargetOfFlags(header.flags, header.abiVersion);
  const undecoded =
    target.arch === UNKNOWN ? `unknown AMD processor number ${header.flags & 0xff}` : null;
  return { images: [foundImage({ ...stored, ...target, kind: 'amdgcn', undecoded })], size };
}

export function codeObjectKernels(source: ByteSource): string[] {
  const elf = new ElfFile(source);
  const symbols = elf.symtab ?? elf.symbolSection(SHT.DYNSYM);
  if (!symbols) throw new InputError(source.name, 'the image has no symbol table');
  const names: string[] = [];
  for (let index = 1; index < symbols.count; index++) {
    if (!symbols.isDefined(index)) continue;
    const type = symbols.type(index);
    if (elf.header.machine === EM.CUDA) {
      if (type === STT.FUNC && symbols.other(index) & STO_CUDA_ENTRY) {
        names.push(symbols.name(index));
      }
    } else if (type === STT_AMDGPU_HSA_KERNEL) {
      names.push(symbols.name(index));
    } else if (type === STT.OBJECT && symbols.name(index).endsWith(KERNEL_DESCRIPTOR)) {
      names.push(symbols.name(index).slice(0, -KERNEL_DESCRIPTOR.length));
    }
  }
  return names;
}
