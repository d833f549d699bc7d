# A build whose link.txt is unreadable or empty does not pass for one with a link less.
sample; for name in ok app; do mkdir -p b/CMakeFiles/$name.dir; echo "cc ../ok.o -o $name" >b/CMakeFiles/$name.dir/link.txt; done
miss=; t() { as_user L "${@:3}" >out 2>&1; [ $? = $1 ] && grep -q "$2" out || miss="$miss, $2"; }
chmod 000 b/CMakeFiles/app.dir; t 3 'app.dir: permission denied' link b
chmod 755 b/CMakeFiles/app.dir; : >b/CMakeFiles/app.dir/link.txt; t 3 'link.txt: it holds no link' link b
chmod 000 lib; as_user gcc main.o -Llib -lfoo 2>/dev/null && off "it links"
t 1 'lib may not be searched' link -- gcc main.o -Llib -lfoo
chmod 755 lib
[ -z "$miss" ] && ok named; bad "not said:${miss#,}"
