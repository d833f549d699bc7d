#!/bin/sh
# Builds the example into the folder above this script.
set -eu
cd "$(dirname "$0")/.."

sdk=hpc_sdk/Linux_$(uname -m)/23.3/compilers/lib
mkdir -p "$sdk"
cp src/nvhpc.syms "$sdk"
echo 'STAND-INS built by linkscope. Nothing here comes from NVIDIA.' > hpc_sdk/STAND-INS.txt
for example in openacc singleton kernel; do mkdir -p $example/broken $example/fixed; done

# library COMPILER FILE ARGUMENT...
library() {
  compiler=$1 file=$2
  shift 2
  $compiler -shared -fPIC -o "$file" -Wl,-soname,"${file##*/}" "$@"
}

# Some distributions drop unused libraries by default, which would change the load order.
keep=-Wl,--no-as-needed
beside='-Wl,-rpath,$ORIGIN'

# The two link lines differ only in the leading -lnvc.
library gcc "$sdk/libnvc.so" src/nvc.c
library gcc "$sdk/libacchost.so" src/acchost.c
library gcc "$sdk/libaccdevice.so" src/accdevice.c -ldl
saxpy="src/saxpy.c $keep -L$sdk $beside/../../$sdk"
gcc -o openacc/broken/saxpy-broken $saxpy -lnvc -lacchost -laccdevice -lnvc
gcc -o openacc/fixed/saxpy-fixed $saxpy -lacchost -laccdevice -lnvc

# -fno-gnu-unique gives libB plain weak symbols, imitating nvc++. The fix is --dynamic-list-data.
like_nvcxx="src/lib-b.cpp -fno-gnu-unique -Wl,--dynamic-list=$sdk/nvhpc.syms"
library g++ singleton/broken/libB.so $like_nvcxx -Wl,--as-needed
library g++ singleton/fixed/libB.so $like_nvcxx -Wl,--as-needed -Wl,--dynamic-list-data
library g++ singleton/broken/libA.so src/lib-a.cpp -Wl,--as-needed
cp singleton/broken/libA.so singleton/fixed

# The program is built for sm_80. The broken library's build left that architecture out.
library gcc kernel/broken/libsolver.so src/solver.c src/fatbin.c -DKERNEL=relax_grid -DSM=90
library gcc kernel/fixed/libsolver.so src/solver.c src/fatbin.c -DKERNEL=relax_grid -DSM=80

for build in broken fixed; do
  g++ -o singleton/$build/shapes-$build src/shapes.cpp -Lsingleton/$build -lA -lB $beside -Wl,--as-needed
  gcc -o kernel/$build/heat-$build src/heat.c src/fatbin.c -DKERNEL=clear_grid -DSM=80 \
    -Lkernel/$build -lsolver $beside
done
