# A renamed venv's `activate` still succeeds, and the job goes on with the next Python: here a version manager's shim.
/usr/bin/python3 -m venv --without-pip v || off venv
mkdir shims; printf '#!/usr/bin/env bash\nprogram="${0##*/}"\nexec "%s/pyenv" exec "$program" "$@"\n' $D >shims/python3; chmod +x shims/python3
miss=; t() { L check job.sh >out 2>&1; [ $? = $1 ] && grep -q "$2" out || miss="$miss, $2"; }
job() { printf '#!/bin/bash\nPATH=%s/shims:/usr/bin\nsource %s/bin/activate\npython3 -c "import os"\n' $D $1 >job.sh; }
ln -s v link; job link; t 0 'No findings'
mv v w; job w; bash job.sh 2>/dev/null && off "it runs"
t 3 "activate points at the venv's old place"; grep -q 'shim of pyenv' out || miss="$miss, shim"
cat >w/bin/activate <<'END'
if [ -n "${BASH_VERSION:+x}" ]; then SCRIPT_PATH=${BASH_SOURCE[0]}; fi
export VIRTUAL_ENV=$(dirname -- "$(dirname -- "$(realpath -- "$SCRIPT_PATH")")")
PATH=$VIRTUAL_ENV/bin:$PATH
END
bash job.sh || off "the relocatable venv does not run"
t 0 'No findings'
[ -z "$miss" ] && ok said; bad "not said:${miss#,}"
