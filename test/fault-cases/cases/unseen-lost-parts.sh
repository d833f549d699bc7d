# What an environment's own files name, and is gone, does not pass.
sample; venv; cp $SP/pkg/_other$TAG $SP/pkg/_core$TAG; mkdir -p project $SP/mine-1.dist-info conda/{bin,conda-meta}; cp ok conda/bin
echo "{\"url\": \"file://$D/project\", \"dir_info\": {\"editable\": true}}" >$SP/mine-1.dist-info/direct_url.json
echo 'mine.pth,,' >$SP/mine-1.dist-info/RECORD
miss=; t() { L check $2 >out 2>&1; [ $? = $1 ] && grep -q "$3" out || miss="$miss, $3"; }
printf '%s\nimport __editable___mine_finder\n' $D/project/build >$SP/mine.pth
t 3 v 'project/build, is gone'; grep -q 'mine_finder.py: it is gone' out || miss="$miss, the hook"
rm -r v/lib v/bin/python; cp -L v/bin/python3 v/bin/python; t 1 v 'its packages are gone'
touch conda/conda-meta/history; ln -s gone conda/conda-meta/foo-1-0.json; t 3 conda 'foo-1-0.json: it is gone'
printf '#!%s/retired/bin/bash\n./ok\n' $D >wrapper; chmod +x wrapper; printf '#!/bin/bash\nv/bin/pip list\n./wrapper\n' >job.sh
bash job.sh 2>/dev/null && off "the job runs"
t 1 job.sh 'retired/bin/bash is not found'; grep -q 'pip is not found' out || miss="$miss, pip"
[ -z "$miss" ] && ok named; bad "not said:${miss#,}"
