// Which NVIDIA driver and CUDA release each GPU, PTX version and CUDA runtime needs.

/** Each PTX ISA version (major * 100 + minor), and the first driver branch that compiles it. */
const FIRST_DRIVERS: [isa: number, driver: number][] = [
  [700, 445],
  [701, 455],
  [702, 460],
  [703, 465],
  [704, 470],
  [705, 495],
  [706, 510],
  [707, 515],
  [708, 520],
  [800, 525],
  [801, 530],
  [802, 535],
  [803, 545],
  [804, 550],
  [805, 555],
  [806, 565],
  [807, 570],
  [808, 575],
  [900, 580],
  [901, 590],
  [902, 595],
  [903, 610],
  [904, 615],
];
const OLDEST_ISA = Math.min(...FIRST_DRIVERS.map(([isa]) => isa));
const NEWEST_DRIVER = Math.max(...FIRST_DRIVERS.map(([, driver]) => driver));

/** Null for a version newer than the table. */
export function firstDriverFor(isa: number): number | null {
  return FIRST_DRIVERS.find(([known]) => known >= isa)?.[1] ?? null;
}

/** Null if the driver and the ISA are both newer, or both older, than the table covers. */
export function driverCompiles(driver: number, isa: number): boolean | null {
  const first = firstDriverFor(isa);
  if (first === null) return driver > NEWEST_DRIVER ? null : false;
  if (driver >= first) return true;
  return isa < OLDEST_ISA ? null : false;
}

export function isaName(isa: number): string {
  return `${Math.floor(isa / 100)}.${isa % 100}`;
}

/** A CUDA release as major * 10 + minor, the way that cubins state it: 124 is 12.4. */
export type CudaRelease = number;

/**
 * The oldest driver that a CUDA release starts on. From CUDA 11 on, every release of one major
 * version takes the same driver.
 */
const RUNTIME_DRIVERS: [from: CudaRelease, driver: number][] = [
  [130, 580],
  [120, 525],
  [110, 450],
  [102, 440],
  [101, 418],
  [100, 410],
  [92, 396],
  [90, 384],
  [80, 367],
];
const FIRST_UNKNOWN_RELEASE = 140;

/** The CUDA version that each major version of PTX began with. */
export const CUDA_OF_ISA = new Map([
  [7, 110],
  [8, 120],
  [9, 130],
]);

/** The first driver branch that reads each way of packing a fatbin. */
export const PACKING_DRIVERS = {
  /** Driver 580 was seen to pass over such images. 615 is taken because it came with CUDA 13.4. */
  concat: 615,
  zstd: 550,
};

export function driverForRelease(release: CudaRelease): number | null {
  if (release >= FIRST_UNKNOWN_RELEASE) return null;
  return RUNTIME_DRIVERS.find(([from]) => release >= from)?.[1] ?? null;
}

/** The newest major version of CUDA that starts on this driver. */
export function newestCudaFor(driver: number): number | null {
  const release = RUNTIME_DRIVERS.find(([, needed]) => driver >= needed)?.[0];
  return release ? Math.floor(release / 10) : null;
}

interface Support {
  /** The first CUDA release that compiles for the GPU, and the driver branch that came with it. */
  firstCuda: CudaRelease;
  firstDriver: number;
  /** The last major version of CUDA, and the last driver branch, where support has ended. */
  lastCuda?: number;
  lastDriver?: number;
}

/** Each row applies from its SM up to that of the row above. */
const SUPPORT: [sm: number, Support][] = [
  [121, { firstCuda: 129, firstDriver: 575 }],
  [120, { firstCuda: 128, firstDriver: 570 }],
  [110, { firstCuda: 130, firstDriver: 580 }],
  [107, { firstCuda: 134, firstDriver: 615 }],
  [103, { firstCuda: 129, firstDriver: 575 }],
  [100, { firstCuda: 128, firstDriver: 570 }],
  [89, { firstCuda: 118, firstDriver: 520 }],
  [86, { firstCuda: 111, firstDriver: 455 }],
  [80, { firstCuda: 110, firstDriver: 450 }],
  [75, { firstCuda: 100, firstDriver: 410 }],
  [70, { firstCuda: 90, firstDriver: 384, lastCuda: 12, lastDriver: 580 }],
  [60, { firstCuda: 80, firstDriver: 361, lastCuda: 12, lastDriver: 580 }],
  [50, { firstCuda: 60, firstDriver: 0, lastCuda: 12, lastDriver: 580 }],
  [35, { firstCuda: 50, firstDriver: 0, lastCuda: 11, lastDriver: 470 }],
  [30, { firstCuda: 42, firstDriver: 0, lastCuda: 10, lastDriver: 470 }],
];
const OLDEST_SM = Math.min(...SUPPORT.map(([sm]) => sm));

export function supportOf(sm: number): Support {
  return SUPPORT.find(([from]) => sm >= from)?.[1] ?? { firstCuda: 0, firstDriver: 0 };
}

/** Whether the nvcc of this major release no longer compiles for a GPU. */
export function isDroppedBy(cudaMajor: number, sm: number): boolean {
  const { lastCuda = Infinity } = supportOf(Math.max(sm, OLDEST_SM));
  return cudaMajor > lastCuda;
}

export function releaseName(release: CudaRelease): string {
  return `${Math.floor(release / 10)}.${release % 10}`;
}

/** This driver branch, and the later ones that are known. */
export function branchesFrom(least: number): number[] {
  return [least, ...FIRST_DRIVERS.map(([, driver]) => driver).filter((driver) => driver > least)];
}
