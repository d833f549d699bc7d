# A library that is on the run path, and that the user may not read, is named as the cause.
sample; gcc main.o -Llib -lfoo -Wl,-rpath,$D/lib -o app
echo 'int foo(void); int mid(void) { return foo(); }' | gcc -xc -shared -fPIC -o libmid.so - -Llib -lfoo -Wl,-rpath,$D/lib
miss=; t() { as_user L "${@:3}" >out 2>&1; [ $? = $1 ] && grep -q "$2" out || miss="$miss, $3 ($2)"; }
chmod 000 lib/libfoo.so; as_user ./app 2>/dev/null && off "it runs"
t 1 'libfoo.so for permission' check app
t 3 'libfoo.so: permission denied' requires app
t 1 'libfoo.so, which cannot be read' link -- gcc ok.o -Wl,--no-as-needed -L. -lmid
chmod 644 lib/libfoo.so; chmod 000 lib
t 3 'lib: permission denied' requires app
t 3 'Incomplete: .*lib: permission denied' snapshot . -o /dev/null
chmod 755 lib
# The kernel starts a loader that may only be executed.
install -m111 /lib64/ld-linux-x86-64.so.2 loader; gcc ok.o -Wl,-dynamic-linker,$D/loader -o own; as_user ./own || off loader
t 3 'loader: permission denied' check own
[ -z "$miss" ] && ok named; bad "not said by${miss#,}"
