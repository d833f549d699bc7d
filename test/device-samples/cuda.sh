#!/usr/bin/env bash
# CUDA files beyond those of ../device-cases. Usage: cuda.sh OUTDIR
# Each folder of OUTDIR is a launch case; launch-results.json has what it did on a GPU.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
cp "$here"/src/*.cu "$here"/../device-cases/src/* .
echo '-rpath=$ORIGIN' >origin.opt

sass() { for n; do echo "-gencode=arch=compute_$n,code=sm_$n"; done; }
ptx() { echo "-gencode=arch=compute_$1,code=compute_$1"; }
cc() { nvcc -Xcompiler -fPIC -c -o "$@"; }
dlink() { nvcc -Xcompiler -fPIC -dlink -o "$@"; }
so() { nvcc -shared -Xcompiler -fPIC -o "$@"; }
lib() { mkdir -p "$1"; so "$1/libfill.so" -Xlinker -soname=libfill.so "${@:2}"; }
app() { nvcc $(sass 90) -o "$1/app" "${@:2}" -L"$1" -lfill -Xlinker @origin.opt; }
# A library, and the program whose own kernel is healthy.
pair() { lib "$@"; cp app "$1/app"; }

cc app.o app.cu $(sass 90)
cc app_helper.o app.cu -rdc=true -DUSE_HELPER $(sass 90)
cc fill90.o fill_rdc.cu -rdc=true $(sass 90)
cc helper90.o helper.cu -rdc=true $(sass 90)
cc helper80.o helper.cu -rdc=true $(sass 80)
cc fill_ptx.o fill_rdc.cu -rdc=true $(sass 80) $(ptx 80)
cc helper_ptx.o helper.cu -rdc=true $(sass 80) $(ptx 80)
cc kinds90.o kinds.cu -rdc=true $(sass 90)
cc suffixes.o kinds.cu $(sass 90a 100f) $(ptx 120f)
cc old.o kinds.cu $(sass 80)
cc lto.o helper.cu -rdc=true -gencode=arch=compute_90,code=lto_90
nvcc -cubin -arch=sm_90a kinds.cu -o kinds.cubin
nvcc -ptx -arch=sm_80 kinds.cu -o kinds.ptx

lib unused-kernel-dropped $(sass 90) fill90.o helper90.o kinds90.o
app unused-kernel-dropped app.o
cp unused-kernel-dropped/app app

pair launched-kernel-dropped $(sass 90) fill90.o helper90.o kinds90.o -Xnvlink -kernels-used=plain_c
pair relinked-from-ptx $(sass 80) fill_ptx.o helper_ptx.o
pair relinked-from-cubin-and-ptx $(sass 80) fill90.o helper_ptx.o
pair relinked-from-too-few $(sass 80) fill90.o helper80.o
pair linked-as-ptx $(ptx 80) fill_ptx.o helper_ptx.o
pair linked-from-ptx $(sass 90) fill_ptx.o helper_ptx.o

# Two device links side by side, of which only one fits. lld leaves the wrappers' pointers to ld.so.
dlink link-fill.o $(sass 80) fill90.o helper90.o
dlink link-kinds.o $(sass 90) kinds90.o
pair two-links --no-device-link fill90.o helper90.o kinds90.o link-kinds.o link-fill.o -Xcompiler -fuse-ld=lld

dlink link-all.o $(sass 90) fill90.o helper90.o
lib linked-by-program --no-device-link fill90.o helper90.o
app linked-by-program --no-device-link app.o link-all.o

# helper90.o calls the program's device link twice. Whose call comes too late depends on the order.
dlink link-app.o $(sass 90) app_helper.o helper90.o fill90.o
cp -r linked-by-program repeat-last
app repeat-last --no-device-link app_helper.o helper90.o link-app.o
cp -r linked-by-program repeat-first
app repeat-first --no-device-link helper90.o app_helper.o link-app.o

so libsuffixes.so $(sass 90) suffixes.o
so libtwo-modules.so $(sass 90) old.o app.o --no-device-link
ar rc libobjects.a fill90.o lto.o suffixes.o link-all.o
