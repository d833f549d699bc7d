#!/usr/bin/env bash
# GCC offload, LLVM offload and HIP files. Usage: offload.sh OUTDIR
set -euo pipefail
src=$(cd "$(dirname "$0")/src" && pwd)
mkdir -p "$1" && cd "$1"
PATH=/usr/bin:/bin # GCC checks its PTX with any ptxas it finds, and CUDA 13's has dropped sm_30

gnu() { gcc -shared -fPIC -Wl,-z,notext "$src/region.c" -o "$@"; }
gnu libacc-nvptx.so -fopenacc -foffload=nvptx-none
gnu libomp-nvptx.so -fopenmp -foffload=nvptx-none
gnu libacc-amdgcn.so -fopenacc -foffload=amdgcn-amdhsa -foffload-options=amdgcn-amdhsa=-march=gfx906
gnu libacc-host.so -fopenacc -foffload=disable
gcc -c -fopenacc "$src/region.c" -o acc.o

llvm() { clang-19 -fopenmp --offload-arch=gfx90a,gfx1030 -nogpulib -fPIC "$src/region.c" -o "$@"; }
llvm llvm.o -c
llvm libllvm.so -shared -nostdlib

hip() { clang-19 -x hip -nogpuinc -nogpulib -fPIC -c "$src/kernels.hip" -o "$@"; }
hip hip.o --offload-arch=gfx90a:xnack+ --offload-arch=gfx1030
hip hip-compressed.o --offload-arch=gfx906 --offload-arch=gfx1100 --offload-compress
hip hip-rdc.o --offload-arch=gfx90a -fgpu-rdc
gcc -shared hip.o -o libhip.so
gcc -shared hip-compressed.o hip.o -Wl,--allow-multiple-definition -o libhip-two.so
