// The names of the commands that only start others. Their options are in launchers.ts, which a
// recording does not need.

export const RANK_LAUNCHERS = {
  /** Open MPI 5's mpirun goes on as prterun, and Intel's as mpiexec.hydra. Sites add suffixes too. */
  mpi: /^(mpirun|mpiexec|orterun|prterun|oshrun)([._-][\w.-]+)?$/,
  slurm: /^srun$/,
  alps: /^aprun$/,
  lsf: /^jsrun$/,
  ofSites: /^(ibrun|lrun)$/,
};

export const isRankLauncher = (name: string) =>
  Object.values(RANK_LAUNCHERS).some((pattern) => pattern.test(name));

/** The launchers' daemons, shells, small wrappers, and the interpreters of module commands. */
const HELPERS =
  /^((orte|prte)d?|hydra_\w+|ssh|(ba|da|z|k|c|tc)?sh|env|time(out)?|nice|nohup|numactl|taskset|stdbuf|xargs|g?make|lua[\d.]*|tclsh[\d.]*)$/;

/** Such a program is not the one that a recording is about, although it may load more libraries. */
export const onlyStartsOthers = (name: string) => isRankLauncher(name) || HELPERS.test(name);
