# A site's index that cannot be read stops no check. A recording may be reformatted, and older than the cure.
sample; gcc main.o -Llib -lfoo -Wl,-rpath,$D/later -o app
miss=; t() { as_user L "${@:3}" >out 2>&1; [ $? = $1 ] && grep -q "$2" out || miss="$miss, $2"; }
mkdir -p .config/linkscope; echo "{\"index\": \"$D/site.db\"}" >.config/linkscope/site.json; L scan lib --db site.db >/dev/null; chmod 000 site.db
t 0 'no hints: permission denied' check ./ok
L record -o run.rec -- ./app 2>/dev/null; /usr/bin/python3 -m json.tool --sort-keys run.rec >sorted.rec
mv lib later; ./app || off "it does not run"
t 1 'Run it again' check sorted.rec
gzip -k run.rec; t 2 'compressed with gzip' check --recording run.rec.gz
truncate -s 3000 later/libfoo.so; { ./app; } 2>log && off "it runs"
t 0 'fix: .*build it again' explain log --in ./app
[ -z "$miss" ] && ok said; bad "not said:${miss#,}"
