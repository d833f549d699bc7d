# A recorded library that this user may not read is not gone. A recording whose program is elsewhere says so.
sample; gcc main.o -Llib -lfoo -Wl,-rpath,$D/lib -o app; L record -o run.rec -- ./app 2>/dev/null || off "it does not run"
for denied in lib/libfoo.so lib; do
  chmod 0 $denied; as_user L check run.rec >out 2>&1; code=$?; chmod 755 $denied
  [ $code = 3 ] && grep -q 'Incomplete: lib/libfoo.so: permission denied' out && ! grep -q 'no longer' out || bad "$denied: $(cat out)"
done
rm app; L check run.rec 2>out; grep -q 'run.rec: its program, .*app, is not on this machine' out && ok said; bad "$(cat out)"
