// Numbers from the ELF specification and its GNU extensions, under their usual names.

export const ET = { REL: 1, EXEC: 2, DYN: 3 } as const;

export const EM = { I386: 3, PPC64: 21, X86_64: 62, AARCH64: 183, CUDA: 190, AMDGPU: 224 } as const;

export const PT = {
  LOAD: 1,
  DYNAMIC: 2,
  INTERP: 3,
  NOTE: 4,
  TLS: 7,
  GNU_STACK: 0x6474e551,
  GNU_RELRO: 0x6474e552,
} as const;
export const PF = { X: 1, W: 2 } as const;

export const SHT = {
  PROGBITS: 1,
  SYMTAB: 2,
  RELA: 4,
  DYNAMIC: 6,
  NOBITS: 8,
  REL: 9,
  DYNSYM: 11,
} as const;
export const SHF = { ALLOC: 2, EXECINSTR: 4 } as const;
export const SHN = { UNDEF: 0, ABS: 0xfff1, COMMON: 0xfff2, XINDEX: 0xffff } as const;

export const STB = { LOCAL: 0, GLOBAL: 1, WEAK: 2, GNU_UNIQUE: 10 } as const;
export const STT = {
  NOTYPE: 0,
  OBJECT: 1,
  FUNC: 2,
  SECTION: 3,
  FILE: 4,
  COMMON: 5,
  TLS: 6,
  GNU_IFUNC: 10,
} as const;
export const STV = { INTERNAL: 1, HIDDEN: 2, PROTECTED: 3 } as const;

export const DT = {
  NULL: 0,
  NEEDED: 1,
  PLTRELSZ: 2,
  HASH: 4,
  STRTAB: 5,
  SYMTAB: 6,
  RELA: 7,
  RELASZ: 8,
  STRSZ: 10,
  SONAME: 14,
  RPATH: 15,
  SYMBOLIC: 16,
  REL: 17,
  RELSZ: 18,
  PLTREL: 20,
  DEBUG: 21,
  JMPREL: 23,
  BIND_NOW: 24,
  INIT_ARRAY: 25,
  INIT_ARRAYSZ: 27,
  RUNPATH: 29,
  FLAGS: 30,
  PREINIT_ARRAY: 32,
  PREINIT_ARRAYSZ: 33,
  RELRSZ: 35,
  RELR: 36,
  GNU_HASH: 0x6ffffef5,
  VERSYM: 0x6ffffff0,
  RELACOUNT: 0x6ffffff9,
  RELCOUNT: 0x6ffffffa,
  FLAGS_1: 0x6ffffffb,
  VERDEF: 0x6ffffffc,
  VERNEED: 0x6ffffffe,
  PPC64_OPT: 0x70000003,
  AUXILIARY: 0x7ffffffd,
  FILTER: 0x7fffffff,
} as const;
export const DF = { SYMBOLIC: 2, BIND_NOW: 8 } as const;
export const DF_1 = { NOW: 1, NOOPEN: 0x40, NODEFLIB: 0x800, PIE: 0x8000000 } as const;

const MACHINE_NAMES = new Map([
  [3, 'i386'],
  [8, 'mips'],
  [20, 'ppc'],
  [21, 'ppc64'],
  [22, 's390'],
  [40, 'arm'],
  [62, 'x86-64'],
  [183, 'aarch64'],
  [190, 'cuda'],
  [224, 'amdgpu'],
  [243, 'riscv'],
]);

export function machineName(header: { machine: number; littleEndian: boolean }): string {
  if (header.machine === EM.PPC64 && header.littleEndian) return 'ppc64le';
  return MACHINE_NAMES.get(header.machine) ?? `machine ${header.machine}`;
}

/** GCC defines this in an object that holds only bytecode for link-time optimisation. */
export const SLIM_LTO_MARK = '__gnu_lto_slim';
