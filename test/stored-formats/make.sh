#!/bin/sh
# Usage: make.sh VERSION, after `npm run build`. Stores a sample of today's index and snapshot.
# Run it once, when a format version is added; a released sample is never made again.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
linkscope() { node "$here/../../resources/launcher/linkscope.js" "$@"; }
. "$here/sample-root.sh"
counter='inline int &counter() { static int value; return value; }'
echo "$counter"' extern "C" int put() { return ++counter(); }' |
  soxx root/usr/lib64/libA.so.1.0 -nostdlib -Wl,-soname,libA.so.1
ln -s /usr/lib64/libA.so.1.0 root/usr/lib64/libA.so.1
echo "$counter"' extern "C" int get() { return counter(); }' |
  soxx root/opt/lib/libB.so -nostdlib -fno-gnu-unique -Wl,-Bsymbolic
echo '__global__ void fill(int *out) { *out = 42; }' > fill.cu
nvcc -fatbin -gencode=arch=compute_80,code=sm_80 fill.cu -o fill.fatbin
printf '%s\n' '__asm__(".section .nv_fatbin,\"a\"; .balign 8; .incbin \"fill.fatbin\"; .text");' |
  so root/opt/lib/libfill.so -nostdlib
echo 'int put(void), get(void); int _start(void) { return put() + get(); }' |
  exe root/opt/app -nostdlib root/usr/lib64/libA.so.1.0 root/opt/lib/libB.so root/opt/lib/libfill.so

linkscope scan root --sysroot root --db index
linkscope snapshot /opt --sysroot root --library-path /opt/lib --gpu sm_90 -o snapshot
for kind in index snapshot; do gzip -9n < $kind > "$here/$kind-$1.gz"; done
