# A program without its execute bit: by name, from a snapshot, and on a job's PATH, where a later copy may serve.
sample; mkdir -p p/bin q; install -m 644 ok p/bin/sim; cp ok q/sim
miss=; t() { L "${@:3}" >out 2>&1; [ $? = $1 ] && grep -q "$2" out || miss="$miss, ${*:3}"; }
job() { printf '#!/bin/bash\n%s\nsim\n' "$2" >$1; }
job alone.sh "PATH=$D/p/bin:\$PATH"; bash alone.sh 2>/dev/null && off "it runs"
job later.sh "PATH=$D/p/bin:$D/q:\$PATH"; bash later.sh || off "the later copy does not run"
t 1 'chmod +x .*p/bin/sim' check alone.sh
t 0 'No findings' check later.sh
L snapshot p -o p.snap >/dev/null
t 1 'permission to execute' check p/bin/sim --snapshot p.snap
job mended.sh "chmod +x p/bin/sim; PATH=$D/p/bin:\$PATH"
t 0 'No findings' check mended.sh
[ -z "$miss" ] && ok said; bad "wrong:${miss#,}"
