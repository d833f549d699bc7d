# What is denied or damaged in a second tree, or in a snapshot's, is not said to be absent.
sample; mkdir -p a/bin b/bin; cp ok a/bin; : >b/bin/ok
miss=; t() { as_user L "${@:3}" >out 2>&1; [ $? = $1 ] && grep -q "$2" out && ! grep -q 'Only in' out || miss="$miss, $3 ($2)"; }
t 3 'ok: it is empty' diff a b
cp ok b/bin; chmod 000 b/bin lib
t 3 'bin: permission denied' diff a b
t 2 'lib: permission denied' who-needs libfoo a --with lib
as_user L snapshot a b -o s >/dev/null; t 3 'bin: permission denied' check a b --snapshot s
chmod 755 b/bin lib
[ -z "$miss" ] && ok named; bad "not said by${miss#,}"
