#!/bin/sh
# Usage: make-install-snapshot.sh LAUNCHER RELEASE. Stores that release's snapshot of a venv with
# optional parts, and what its check said. A released sample is never made again.
# The root holds only files built here: its ld.so, its Python and its HDF5 are STAND-INS.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
launcher=$1 sample=$here/snapshot-install-$2
. "$here/sample-root.sh"
defs python Py_Initialize | so root/usr/lib64/libpython3.11.so.1.0 -nostdlib
echo 'void Py_Initialize(void); void _start(void) { Py_Initialize(); }' |
  exe root/usr/bin/python3.11 -nostdlib root/usr/lib64/libpython3.11.so.1.0

site=root/env/lib/python3.11/site-packages
mkdir -p root/env/bin $site/app $site/solver-1.0.dist-info
ln -s /usr/bin/python3.11 root/env/bin/python
printf 'home = /usr/bin\ninclude-system-site-packages = false\n' > root/env/pyvenv.cfg
extension() {
  name=$1 callee=$2
  shift 2
  echo "void $callee(void); void PyInit_$name(void) { $callee(); }" |
    so $site/solver/$name.cpython-311-x86_64-linux-gnu.so -nostdlib "$@"
}
defs hdf5 H5check_version | so $site/solver/libhdf5.so.310 -nostdlib
defs gpucomm gpucommInit | so elsewhere/libgpucomm.so.2 -nostdlib
extension _core H5check_version $site/solver/libhdf5.so.310 -Wl,-rpath,'$ORIGIN'
extension gpu gpucommInit elsewhere/libgpucomm.so.2
extension bridge torch_tensor
echo 'from . import _core' > $site/solver/__init__.py
echo 'import solver' > $site/app/__init__.py
(cd $site && find solver -type f -printf '%p,sha256=x,%s\n') > $site/solver-1.0.dist-info/RECORD

node "$launcher" snapshot /env --sysroot root -o snapshot
gzip -9n < snapshot > "$sample.gz"
node "$launcher" check /env --snapshot snapshot --json | gzip -9n > "$sample.json.gz"
