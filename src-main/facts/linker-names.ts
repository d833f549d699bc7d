// The symbols that a linker defines, or gives a meaning.

const LINKER_MADE = /^(_init|_fini|_end|_edata|_etext|__bss_start_*|_+bss_end__|__end__)$/;

/** Linkers add these names to every file, so sharing one says nothing about two files. */
export function isLinkerMade(name: string): boolean {
  return LINKER_MADE.test(name);
}

/** The linker defines these for any input that refers to one. */
export const SET_BY_LINKER =
  /^(_GLOBAL_OFFSET_TABLE_|_DYNAMIC|_TLS_MODULE_BASE_|\.TOC\.|_{0,2}(etext|edata|end)|__bss_(start|end)_*|__(ehdr|executable|tdata)_start|__((pre)?init|fini)_array_(start|end)|__rela?_iplt_(start|end)|__GNU_EH_FRAME_HDR|__dso_handle)$/;

/** The linker defines `__start_NAME` and `__stop_NAME` at the ends of the section NAME. */
export const sectionBoundedBy = (symbol: string) => /^__(?:start|stop)_(\w+)$/.exec(symbol)?.[1];

/** Position-independent code calls it to find a thread-local variable. */
export const TLS_LOOKUP = '__tls_get_addr';
