# What this user may not read in a sysroot, the users of its machine may. It gives no error and no pass.
rootfs; echo /opt/app/lib >root/etc/ld.so.conf; /sbin/ldconfig -r root || off ldconfig
L check /opt/app/app --sysroot root >out 2>&1 || off "$(cat out)"
miss=
for path in etc/ld.so.cache etc opt/app/lib opt/app/lib/libfoo.so; do
  chmod 000 root/$path; as_user L check /opt/app/app --sysroot root --json >out 2>&1
  [ $? = 3 ] && grep -q "root/$path: permission denied" out || miss="$miss $path"
  chmod 755 root/$path
done
[ -z "$miss" ] && ok "not known"; bad "not unseen:$miss"
