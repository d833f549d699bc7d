// Compares `linkscope devices` with cuobjdump on NVIDIA's libraries: contents, time and memory.
// Usage: node test/setup/run.js test/bench/vendor-libraries.js
// Fetches about 1.5 GB from conda-forge, once. Needs Debian's librocrand1.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { condaPackage } from '../setup/conda.js';
import { cuobjdumpPath, imageLines, imagesByCuobjdump } from '../support/cuobjdump.js';
import { inTurns, measure } from './measure.js';

const CLI = resolve(import.meta.dirname, '../../out/main/cli.js');
const PACKAGES = ['libcurand', 'libcublas', 'libcusparse', 'nccl', 'cuda-version=13'];
const LIBRARIES = ['curand', 'cublas', 'cublasLt', 'cusparse', 'nccl'];
const ROCRAND = '/usr/lib/x86_64-linux-gnu/librocrand.so.1';
const NAMED_SECTIONS = ['.nv_fatbin', '__nv_relfatbin'];
const DEVICE_RULE = /^(no-device-image|kernel-missing|device-)/;
const MOST_MEGABYTES = 500;
const ROUNDS = 5;
const REPORT_PEAK = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, String(process.resourceUsage().maxRSS)));`;

function verdict(holds, text) {
  console.log(`${holds ? 'ok  ' : 'FAIL'} ${text}`);
  if (!holds) process.exitCode = 1;
}

/** The JSON that a command prints, and its peak memory. */
function linkscope(...args) {
  const { stdout, output } = spawnSync(
    process.execPath,
    ['--import', REPORT_PEAK, CLI, ...args, '--json'],
    { stdio: ['ignore', 'pipe', 'inherit', 'pipe'], encoding: 'utf8', maxBuffer: 1 << 29 },
  );
  return { ...JSON.parse(stdout), megabytes: Math.round((Number(output[3]) * 1024) / 1e6) };
}

function compareContents(path) {
  const name = basename(path);
  const listing = linkscope('devices', path, '--kernels');
  const { images } = listing.files[0];
  const named = images.filter(({ section }) => NAMED_SECTIONS.includes(section));
  const ours = imageLines(named);
  const theirs = imageLines(imagesByCuobjdump(path));
  const kernels = new Set(named.flatMap((image) => image.kernels ?? [])).size;
  verdict(
    ours.length === theirs.length && ours.every((line, at) => line === theirs[at]),
    `${name}: ${ours.length} images (cuobjdump: ${theirs.length}), each with the same kernels, ` +
      `${kernels} in all; ${images.length - named.length} more images in other sections`,
  );

  const check = linkscope('check', path, '--gpu', 'sm_90');
  const found = check.findings.filter(({ rule }) => DEVICE_RULE.test(rule));
  const count = (wanted) => found.filter(({ severity }) => severity === wanted).length;
  verdict(
    count('error') === 0,
    `${name}: check --gpu sm_90 gives ${count('error')} device errors, ${count('warning')} warnings`,
  );
  verdict(
    Math.max(listing.megabytes, check.megabytes) <= MOST_MEGABYTES,
    `${name}: peak memory ${listing.megabytes} MB to list kernels, ${check.megabytes} MB to check`,
  );
}

function compareTimes(what, path, ourFlags, theirFlag, mostRatio) {
  const [ours, theirs] = inTurns(
    ROUNDS,
    () => measure([process.execPath, CLI, 'devices', path, '--json', ...ourFlags]),
    () => measure([cuobjdumpPath(), theirFlag, path]),
  );
  const ratio = ours.seconds / theirs.seconds;
  const figures = ({ seconds, cpu, megabytes }) =>
    `${seconds.toFixed(2)} s, CPU ${cpu.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
  verdict(
    ratio <= mostRatio,
    `${basename(path)}: listing ${what} takes ${ratio.toFixed(2)}x cuobjdump ${theirFlag}, of at ` +
      `most ${mostRatio}x (${figures(ours)} against ${figures(theirs)})`,
  );
}

function checkRocrand() {
  const { images } = linkscope('devices', ROCRAND, '--kernels').files[0];
  const counts = images.map(({ kernels }) => kernels?.length);
  verdict(
    images.length === 7 && counts.every((count) => count === 80),
    `${basename(ROCRAND)}: ${images.length} images, of ${[...new Set(counts)].join(' or ')} kernels`,
  );
}

const folder = join(condaPackage(...PACKAGES), 'lib');
const pathOf = (library) => {
  const file = fs.readdirSync(folder).find((name) => name.startsWith(`lib${library}.so.`));
  return fs.realpathSync(join(folder, file));
};
LIBRARIES.map(pathOf).forEach(compareContents);
checkRocrand();
compareTimes('images', pathOf('cusparse'), [], '--list-elf', 0.5);
compareTimes('kernels', pathOf('cusparse'), ['--kernels'], '-symbols', 1);
