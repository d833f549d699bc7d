// STAND-INS for NVHPC's runtime, and for what its compilers leave in a file. They hold no NVIDIA code
// and use no GPU. The libraries are the example's, whose names and calls follow the real ones.
import { join } from 'node:path';
import { REPOSITORY } from './workbench.js';

/**
 * Shell functions, to go before a fixture's script.
 * - `runtime DIR [FLAGS]` builds libnvc, libacchost and libaccdevice.
 * - `region NAME` is a C function that returns where a compute region would run.
 * - `imports NAME...` is C that makes a file import these names, as the compiler's code does.
 * - `producer TEXT` is C that signs a file's debug information.
 */
export const NVHPC = `EXAMPLE='${join(REPOSITORY, 'resources/example')}'
runtime() {
  folder=$1; shift
  for name in nvc acchost accdevice; do so "$folder/lib$name.so" -I"$EXAMPLE" "$@" < "$EXAMPLE/$name.c"; done
}
region() {
  echo "int __pgi_uacc_enter(void);
    const char *$1(void) { return __pgi_uacc_enter() == 4 ? \\"gpu\\" : \\"host\\"; }"
}
imports() {
  for name; do echo "void $name(void) __attribute__((weak)); void *use_$name(void) { return $name; }"; done
}
producer() {
  printf '__asm__(".section .debug_str,\\\\"MS\\\\",@progbits,1; .string \\\\"%s\\\\"; .text");\\n' "$1"
}
`;
