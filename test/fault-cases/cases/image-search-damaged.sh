# An image is searched as the same tree on disk is: damaged test data hides no name, and a damaged library may.
sample; mkdir -p root/{lib,tests,opt/tests}; cp lib/libfoo.so root/lib
head -c 3000 lib/libfoo.so | tee root/tests/libcut.so >root/opt/tests/libcut.so
search() { mksquashfs root a.sqfs -quiet -noappend -no-progress >/dev/null || off mksquashfs; L search foo --image a.sqfs >out 2>&1; }
search || bad "a healthy image: $(cat out)"
cp root/tests/libcut.so root/lib
search; [ $? = 3 ] && grep -q 'Incomplete: /lib/libcut.so: .*sound copy' out && ok named; bad "search says: $(cat out)"
