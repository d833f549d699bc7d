# What NFS, rsync, conda, pip and Slurm leave behind is no damage. A lib folder on a lost mount is unseen.
sample; venv; cp $SP/pkg/_other$TAG $SP/pkg/_core$TAG; cp ok v/bin
head -c 3000 ok >v/bin/.ok.Ab12Cd; cp app v/bin/.nfs000000000a1b2c3d00000001; cp app v/bin/ok.c~; touch v/bin/slurm-4711.out
mkdir $SP/~kg $SP/pkg-0.9.dist-info; head -c 3000 lib/libfoo.so >$SP/~kg/_core$TAG
printf 'pkg/_core%s,,\npkg.libs/libold.so,,\n' $TAG >$SP/pkg-0.9.dist-info/RECORD
mkdir -m0 v/lost+found lib/lost+found; v/bin/ok || off "it does not run"
as_user L check v >out 2>&1 && as_user L scan lib >out 2>&1 || bad "$(cat out)"
rm v/bin/ok $SP/pkg/_core$TAG; ln -s $D/unmounted/libexec v/libexec; L check v >out 2>&1
for text in 'ok.Ab12Cd is damaged' '_core.* is gone\|are gone' 'Incomplete: v/libexec'; do grep -q "$text" out || bad "no $text: $(cat out)"; done
ok quiet
