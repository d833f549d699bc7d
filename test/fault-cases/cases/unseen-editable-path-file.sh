# An editable install that Python no longer finds does not pass.
venv; cp $SP/pkg/_other$TAG $SP/pkg/_core$TAG; mkdir project
for name in gone empty cut bare whole; do
  mkdir -p project/$name/$name $SP/$name-1.dist-info; echo $D/project/$name >$SP/$name.pth; echo "$name.pth,," >$SP/$name-1.dist-info/RECORD
  echo "{\"url\": \"file://$D/project/$name\", \"dir_info\": {\"editable\": true}}" >$SP/$name-1.dist-info/direct_url.json
done
# A project with no packages is installed with an empty file, and other packages' files are removed on purpose.
: >$SP/bare.pth; echo bare.pth,,0 >$SP/bare-1.dist-info/RECORD; echo tweak.pth,,9 >>$SP/pkg-1.0.dist-info/RECORD
mkdir -p project/egg/egg; echo $D/project/egg | tee $SP/egg.egg-link >$SP/easy-install.pth
v/bin/python -B -c 'import gone, empty, cut, egg' || off import
L check v >out 2>&1 || bad "a healthy venv: $(cat out)"
rm $SP/gone.pth $SP/easy-install.pth; : >$SP/empty.pth; truncate -s -2 $SP/cut.pth
L check v >out 2>&1; [ $? = 3 ] && [ "$(grep -c Incomplete: out)" = 4 ] || bad "check says: $(cat out)"
for name in gone empty cut egg; do
  v/bin/python -B -c "import $name" 2>/dev/null && off "$name is imported"
  grep -q "editable install of $name" out || bad "$name is not named"
done
ok named
