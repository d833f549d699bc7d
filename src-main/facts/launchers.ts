// The commands that start the program which stands among their arguments.
import { RANK_LAUNCHERS } from './launcher-names.ts';

export interface Launcher {
  name: RegExp;
  /** `mpi`: it belongs to one MPI, and must be on PATH. The others are the node's, and may be absent here. */
  kind: 'mpi' | 'scheduler' | 'wrapper' | 'container';
  /** It calls execve, and does not hand a file that the kernel refuses to a shell, as execvp would. */
  needsInterpreterLine?: true;
  /** Options by how many words follow them. One that is in no list is told by the word after it. */
  flags?: string;
  valued?: string;
  twoValued?: string;
  /** How many words stand between its options and the program. */
  operands?: number;
  /** Its first word, where it has several uses. */
  verbs?: string;
  /** Options with a meaning. Those that take a value need no place in `valued`. */
  folder?: string;
  /** They take `NAME=value`, or a name to pass on. */
  sets?: string;
  /** They take a name, and then a value. */
  setsTwo?: string;
  unsets?: string;
  clears?: string;
  /** They hide the program or its variables. */
  hides?: string;
}

const LAUNCHERS: Launcher[] = [
  {
    name: RANK_LAUNCHERS.slurm,
    kind: 'scheduler',
    needsInterpreterLine: true,
    flags: `-l -u -v -K -k -O -Q -s -E -X -Z --label --unbuffered --verbose --exclusive --exact --overlap
      --overcommit --oversubscribe --pty --quiet --kill-on-bad-exit --contiguous --preserve-env`,
    valued: `-A -B -c -C -d -e -G -i -J -L -m -M -n -N -o -p -q -r -S -t -T -w -W -x --account --constraint
      --cpu-bind --cpu_bind --cpus-per-task --distribution --error --export --gpu-bind --gpus --gpus-per-node
      --gpus-per-task --gres --hint --input --job-name --mem --mem-per-cpu --mpi --nodelist --nodes --ntasks
      --ntasks-per-node --output --partition --time`,
    folder: '-D --chdir',
    hides:
      '--multi-prog --container --container-image --container-name --environment --uenv --task-prolog',
  },
  {
    name: RANK_LAUNCHERS.mpi,
    kind: 'mpi',
    flags: `-v -l -q --oversubscribe -oversubscribe --allow-run-as-root --report-bindings -report-bindings
      --tag-output --display-map --use-hwthread-cpus -prepend-rank -print-rank-map -genvall -envall -gpu`,
    valued: `-n -np --np --n -c -N -H -f -d -ppn --ppn -perhost -npernode --npernode -host --host -hosts --hosts
      -hostfile --hostfile -machinefile --machinefile -rf --rankfile --map-by -map-by --bind-to -bind-to
      --rank-by --cpu-bind --depth --prefix --output-filename -bootstrap -launcher -iface`,
    twoValued: '-mca --mca -gmca --gmca --prtemca --pmixmca',
    folder: '-wdir --wdir -wd --wd',
    sets: '-x --env',
    setsTwo: '-genv -env',
    hides: '--app -app -configfile -genvnone -envnone -genvlist -envlist --envlist',
  },
  {
    name: RANK_LAUNCHERS.alps,
    kind: 'scheduler',
    flags: '-b -B -q -T -ss',
    valued: '-n -N -d -j -S -L -m -F -r -cc --cc',
    folder: '--wdir',
    sets: '-e',
  },
  {
    name: RANK_LAUNCHERS.lsf,
    kind: 'scheduler',
    valued: `-n -a -c -g -r -b -d -l -m -p -K -e -o -k --nrs --np --tasks_per_rs --cpu_per_rs --gpu_per_rs
      --rs_per_host --bind --smpiargs --launch_distribution --latency_priority`,
    folder: '-h --chdir',
    sets: '-E -F --env',
    unsets: '-D',
    hides: '-f --appfile --erf_input',
  },
  { name: RANK_LAUNCHERS.ofSites, kind: 'scheduler', valued: '-n -np -o -N -T -g -c' },
  { name: /^flux$/, kind: 'scheduler', verbs: 'run', valued: '-n -N -c -g -t -o -q' },
  {
    name: /^env$/,
    kind: 'wrapper',
    folder: '-C --chdir',
    unsets: '-u --unset',
    clears: '-i - --ignore-environment',
    hides: '-S --split-string',
  },
  {
    name: /^time$/,
    kind: 'wrapper',
    flags: '-p -v -a -q --verbose',
    valued: '-f -o --format --output',
  },
  {
    name: /^timeout$/,
    kind: 'wrapper',
    flags: '--foreground --preserve-status -v',
    valued: '-k -s --signal --kill-after',
    operands: 1,
  },
  {
    name: /^numactl$/,
    kind: 'wrapper',
    flags: '-l -a -b --localalloc --all',
    valued: '-i -m -N -C -p --interleave --membind --cpunodebind --physcpubind --preferred',
  },
  {
    name: /^parallel$/,
    kind: 'wrapper',
    valued: '-j -P -n -N -a --jobs --max-procs --max-args --delay --joblog --colsep --results',
    folder: '--wd --workdir',
    hides: '-S --sshlogin --sshloginfile --slf',
  },
  { name: /^taskset$/, kind: 'wrapper', flags: '-c -a --cpu-list', operands: 1 },
  {
    name: /^(nohup|setsid|nice|ionice|stdbuf|omplace|dplace)$/,
    kind: 'wrapper',
    valued: '-n -c -i -o -e -nt -s',
  },
  {
    name: /^(valgrind|strace|ltrace|compute-sanitizer|ncu|rocprof|perf-report|likwid-(pin|perfctr|mpirun))$/,
    kind: 'wrapper',
    valued: '-o -e -c -C -n -np -g -s -pin --tool --set',
  },
  { name: /^(nsys|perf)$/, kind: 'wrapper', verbs: 'profile stat record', valued: '-o -t -e -f' },
  {
    name: /^(apptainer|singularity)$/,
    kind: 'container',
    verbs: 'exec run',
    flags: `--nv --rocm -e --cleanenv -c --contain -C --containall --no-home --no-privs -f --fakeroot -w
      --writable --writable-tmpfs -u --userns --compat --no-eval --nvccli --no-init --no-umask -p --pid
      --no-pid -i --ipc -n --net --uts --unsquash --sharens --keep-privs --disable-cache`,
    valued:
      '-B --bind --mount -H --home -o --overlay -W --workdir --pwd --cwd --env --env-file --no-mount --app',
    operands: 1,
  },
];

export const launcherNamed = (name: string) => LAUNCHERS.find((each) => each.name.test(name));

export const isAmong = (option: string, list = '') =>
  option !== '' && list.split(/\s+/).includes(option);
