# A file of a run or a job that this user may not read is not gone. A recording whose program is elsewhere says so.
sample; gcc main.o -Llib -lfoo -Wl,-rpath,$D/lib -o app; L record -o run.rec -- ./app 2>/dev/null || off "it does not run"
for denied in lib/libfoo.so lib; do
  chmod 0 $denied; as_user L check run.rec >out 2>&1; code=$?; chmod 755 $denied
  [ $code = 3 ] && grep -q 'Incomplete: lib/libfoo.so: permission denied' out && ! grep -q 'no longer' out || bad "$denied: $(cat out)"
done
echo '#include <dlfcn.h>
int sleep(int), mkdir(char *, int); int main() { dlopen("lib/libfoo.so", RTLD_NOW); mkdir("ready", 0700); sleep(60); }' | gcc -xc - -o host
pid=$(as_user sh -c './host >/dev/null 2>&1 & echo $!'); until [ -d ready ]; do sleep 0.05; done
chmod 0 lib/libfoo.so; as_user L check --pid $pid >out 2>&1; code=$?; kill $pid
[ $code = 3 ] && grep -q 'libfoo.so: permission denied' out || bad "a plug-in of a live process: $(cat out)"
printf '#!/bin/sh\n. ./site.sh\n./ok\n' >job.sh; echo : >site.sh; chmod 0 site.sh; as_user L check job.sh >out 2>&1
grep -q 'site.sh cannot be read: permission denied' out || bad "$(cat out)"
rm app; L check run.rec 2>out; grep -q 'run.rec: its program, .*app, is not on this machine' out && ok said; bad "$(cat out)"
