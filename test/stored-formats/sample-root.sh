# Enters a new work folder with a `root` for a sample. That holds only files built here, so its
# ld.so is a STAND-IN that has a real one's strings.
. "$here/../conformance/helpers.sh"
work=/tmp/linkscope-sample
mkdir $work
trap 'rm -rf $work' EXIT
cd $work

echo 'GLIBC_PRIVATE { global: *; };' > private.map
printf '%s\n' 'const char strings[] = "release version 2.36\0/lib64/\0/usr/lib64/\0lib64";' |
  so root/lib64/ld-linux-x86-64.so.2 -nostdlib -Wl,--version-script=private.map
