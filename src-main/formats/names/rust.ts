// Rust, which many Python extensions are written in, borrows C++'s encoding. Its names end in a
// hash, and escape their punctuation: `$LT$T$GT$` is `<T>`.

export const RUST_HASH = /17h[\da-f]{16}E/;

const ESCAPES = new Map(
  Object.entries({ LT: '<', GT: '>', LP: '(', RP: ')', RF: '&', BP: '*', SP: '@', C: ',' }),
);

export function rustName(demangled: string): string {
  return demangled
    .replace(/(?<=^|::)_(?=\$)/g, '')
    .replaceAll('..', '::')
    .replace(/\$u([\da-f]{2})\$/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\$([A-Z]{1,2})\$/g, (escape, code: string) => ESCAPES.get(code) ?? escape);
}
