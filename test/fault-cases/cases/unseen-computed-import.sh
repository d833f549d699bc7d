# A published package imports its extension by a computed name. Only its record tells a lost library from an optional one.
sample; venv; echo pip >$SP/pkg-1.0.dist-info/INSTALLER
echo 'int foo(void); void *PyInit__core(void) { foo(); return 0; }' | gcc -xc -shared -fPIC -o $SP/pkg/_core$TAG - -Llib -lfoo -Wl,-rpath,'$ORIGIN'
printf 'import importlib, os\nimportlib.import_module("pkg._" + os.uname()[0].replace("Linux", "core"))\n' >$SP/pkg/__init__.py
v/bin/python -B -c 'import pkg' 2>&1 | grep -q libfoo.so || off import
L check v --notes >out 2>&1 && grep -q 'whether `import pkg` reaches .* is not known' out || bad "the note hides its doubt: $(cat out)"
echo pkg/libfoo.so,, >>$SP/pkg-1.0.dist-info/RECORD
L check v >out 2>&1; [ $? = 1 ] && grep -q 'libfoo.so is gone' out && ok "told apart"; bad "a recorded library is lost: $(cat out)"
