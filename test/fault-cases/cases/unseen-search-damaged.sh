# A damaged file may hold the name that is searched for. Files that are no binaries by design hold none.
sample; mkdir -p tree/{lib,doc,tests}; cp ok tree; cd tree
echo 'INPUT(-lm)' >lib/libscript.so; printf '\xcf\xfa\xed\xfe' >lib/libmac.so; echo page >doc/index.html.so; touch lib/._libz.so empty.o
ln -s gone lib/libdangling.so; ar rc lib/libtext.a ../foo.c; head -c 3000 ../lib/libfoo.so >tests/libcut.so; cd ..
search() { L scan tree >/dev/null; L search foo >out 2>&1; }
search || bad "a healthy tree: $(cat out)"
sqlite3 .cache/linkscope/index* "UPDATE contents SET problem = 'not an ELF file' WHERE problem LIKE 'another system%'" || off sqlite3
L search foo >out 2>&1 || bad "as an earlier release indexed it: $(cat out)"
cp tree/tests/libcut.so tree/lib; touch tree/lib/libempty.so.1; head -c 100 main.o >cut.o; ar rcS tree/lib/libtext.a cut.o 2>/dev/null
nm -D tree/lib/libcut.so 2>/dev/null | grep -q foo && off "nm reads it"
search; [ $? = 3 ] && [ "$(grep -cE 'Incomplete: .*/lib/lib(cut|empty|text)' out)" = 3 ] && ok named; bad "search says: $(cat out)"
