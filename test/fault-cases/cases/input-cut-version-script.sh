# The linker refuses a version script that is cut short.
sample
for text in '{ global: fo' '{ global: foo; }' '{ global: foo; }; # whole'; do
  echo "$text" >map; line='gcc -shared ok.o -Wl,--version-script=map -o libok.so'
  L link -- $line >/dev/null 2>&1; ours=$?; $line 2>/dev/null; real=$?
  [ $ours = $real ] || bad "for '$text' ld exits $real, and link $ours"
done
ok same
