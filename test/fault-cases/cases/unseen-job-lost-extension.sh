# A job that imports a recorded extension which is gone fails. One that can do without it passes.
venv; printf '#!/bin/bash\nv/bin/python -B -c "import pkg"\n' >job.sh
for text in 'from . import _core' 'try:\n  from . import _core\nexcept ImportError:\n  pass' \
  'try:\n  from . import _core\nexcept ImportError:\n  raise' 'import os\nif os.getpid():\n  from . import _core'; do
  printf "$text\n" >$SP/pkg/__init__.py
  bash job.sh 2>/dev/null; real=$?; L check job.sh >out 2>&1; ours=$?
  [ $ours = $real ] || bad "the job exits $real, and check $ours"
  [ $real = 0 ] || grep -q 'pkg==1.0' out || bad "no command installs pkg again"
done
ok same
