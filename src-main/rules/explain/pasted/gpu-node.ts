// The GPU and driver that nvidia-smi or a framework's report shows, against the CUDA release that
// the rest of the ticket names.
import { distinct } from '../../../base/collections.ts';
import { archOfName } from '../../../facts/gpu-names.ts';
import { driverForRelease, releaseName, supportOf } from '../../../facts/nvidia-drivers.ts';
import type { Target } from '../../../model/environment.ts';
import type { LogLine } from '../log-lines.ts';
import type { Sighting } from '../sighting.ts';
import { seenIn, type Reader } from './reader.ts';

interface Said {
  value: string;
  line: LogLine;
}

const DRIVER =
  /(?:Driver Version|[Dd]river version|NVIDIA-SMI|Kernel Module(?: for \w+)?)[:\s]+(\d{3}\.\d+(?:\.\d+)?)/;
const GPU = /\b(?:NVIDIA|Tesla|GeForce|Quadro) ((?:[\w-]+ ?){1,4})/;
/** nvidia-smi's own "CUDA Version" is the newest that the driver takes, and not one in use. */
const RELEASES = [
  /Cuda compilation tools, release (\d+)\.(\d)/,
  /CUDA used to build PyTorch: (\d+)\.(\d)/,
  /\d\+cu(\d\d)(\d)\b/,
  /libcudart\.so\.(1[1-9])\b/,
];

/** The one value that the lines give. A ticket that gives several may be of several machines. */
function only(
  lines: LogLine[],
  read: (text: string) => string | null | undefined,
): Said | undefined {
  const all = lines.flatMap((line) => {
    const value = read(line.text);
    return value ? { value, line } : [];
  });
  return distinct(all.map(({ value }) => value)).length === 1 ? all[0] : undefined;
}

const driverIn = (lines: LogLine[]) => only(lines, (text) => DRIVER.exec(text)?.[1]);
const gpuIn = (lines: LogLine[]) => only(lines, (text) => archOfName(GPU.exec(text)?.[1] ?? ''));

export function targetIn(lines: LogLine[]): Target {
  return { gpu: gpuIn(lines)?.value ?? null, driver: driverIn(lines)?.value ?? null };
}

/** The release that built the software, if the ticket says; otherwise that of the toolkit at hand. */
function releaseIn(lines: LogLine[]) {
  for (const pattern of RELEASES.toReversed()) {
    const said = only(lines, (text) => pattern.exec(text)?.slice(1).join('.'));
    const [major = 0, minor] = said?.value.split('.').map(Number) ?? [];
    if (said)
      return { ...said, major, number: major * 10 + (minor ?? 0), isExact: minor !== undefined };
  }
  return undefined;
}

function read(lines: LogLine[]): Sighting[] {
  const [release, driver, gpu] = [releaseIn(lines), driverIn(lines), gpuIn(lines)];
  if (!release) return [];
  const needed = driverForRelease(release.number);
  if (driver && needed && Number.parseInt(driver.value) < needed) {
    const meaning = `CUDA ${release.value} takes driver ${needed} or newer, and the driver is ${driver.value}. What is built with it finds no GPU. Use a build for the CUDA version that nvidia-smi shows, or update the driver.`;
    const facts = { id: 'listed-driver-too-old', meaning };
    return [seenIn([driver.line, release.line], { ...facts, leads: ['driver-mismatch'] })];
  }
  if (!gpu?.value.startsWith('sm_')) return [];
  const { firstCuda, lastCuda = Infinity } = supportOf(Number(gpu.value.slice('sm_'.length)));
  // A cubin runs on the later GPUs of its generation, so the first of those counts.
  const generation = supportOf(Number(`${gpu.value.slice('sm_'.length, -1)}0`));
  const isTooOld = release.isExact && release.number < Math.min(firstCuda, generation.firstCuda);
  if (!isTooOld && release.major <= lastCuda) return [];
  const meaning = isTooOld
    ? `The GPU is ${gpu.value}, which CUDA knows from ${releaseName(firstCuda)} on. What CUDA ${release.value} built runs there only if it holds PTX. Use a build for a newer CUDA.`
    : `The GPU is ${gpu.value}, which CUDA ${release.value} no longer compiles for. Use a build for CUDA ${lastCuda}.`;
  const facts = { id: 'listed-gpu-unsupported', meaning };
  return [
    seenIn([gpu.line, release.line], { ...facts, leads: ['driver-mismatch', 'no-device-image'] }),
  ];
}

export const GPU_NODE: Reader = {
  keywords: [
    'NVIDIA',
    'Tesla ',
    'GeForce ',
    'Quadro ',
    'river version',
    'Driver Version',
    'Cuda compilation tools',
    'CUDA used to build',
    '+cu1',
    'libcudart.so.1',
  ],
  read,
};
