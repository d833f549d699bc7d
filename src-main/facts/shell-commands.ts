// The commands that job scripts use around their programs.

const words = (text: string) => text.trim().split(/\s+/);

export const COPIERS = words('cp mv ln install rsync scp sbcast');
export const BUILD_TOOLS = words('make gmake cmake ninja');
export const UNPACKERS = words('tar unzip gunzip bunzip2 unxz git wget curl');
export const COMPILER =
  /^(cc|CC|c\+\+|ftn|g(cc|\+\+|fortran)|clang(\+\+)?|flang|nv(cc|c|c\+\+|fortran)|hipcc|i(cc|cpc|fort|cx|cpx|fx)|mpii?(cc|cxx|CC|c\+\+|cpc|cx|f77|f90|fort|fx))(-\d+)?$/;

const UTILITIES = new Set([
  ...COPIERS,
  ...BUILD_TOOLS,
  ...UNPACKERS,
  ...words(`
    awk basename bc bzip2 cat chgrp chmod chown chrpath clear cmp column comm cut date dc dd df diff
    dirname du echo egrep expr false fgrep file find free gawk getconf getent grep groups gzip head
    hostname id ldd less ls lsb_release lscpu lsmod lspci mail md5sum mkdir mkfifo mktemp more nl nm
    nproc od paste patchelf pgrep pkill printenv printf ps pwd readelf readlink realpath rev rm rmdir
    sed seq sha256sum shuf sleep sort split stat strip sync tac tail tee test top touch tput tr true
    tty uname uniq uptime wc which whoami xz yes zcat zip`),
  // A scheduler's and a node's own tools, which a workstation or a login node may lack.
  ...words(`
    sacct sbatch scancel scontrol seff sinfo squeue sstat qdel qstat qsub pbsnodes bjobs bsub lfs
    nvidia-smi nvidia-cuda-mps-control rocm-smi rocminfo lstopo ibstat`),
]);

export const isUtility = (name: string) => UTILITIES.has(name) || COMPILER.test(name);

/** They start programs that their input or another machine decides. */
export const STARTS_OTHERS = words(
  'xargs ssh pbsdsh pdsh sudo su docker podman podman-hpc shifter enroot ch-run uv poetry pixi pipenv',
);

export const BOURNE_SHELL = /^(ba|da|k|z)?sh$/;

/** The line with which a version manager's stand-in for a program hands over to the manager. */
export const VERSION_MANAGER_SHIM =
  /^exec "?(?:\S*\/)?(pyenv|rbenv|asdf)"? exec "(?:\$program|[\w.-]+)" "\$@"/m;
