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
];
const OLDEST_ISA = Math.min(...FIRST_DRIVERS.map(([isa]) => isa));
const NEWEST_DRIVER = Math.max(...FIRST_DRIVERS.map(([, driver]) => driver));

/** Null for a version newer than the table. */
export function firstDriverFor(isa: number): number | null {
  return FIRST_DRIVERS.find(([known]) => known >= isa)?.[1] ?? null;
}

/** Null where both lie beyond the same end of the table. */
export function driverCompiles(driver: number, isa: number): boolean | null {
  const first = firstDriverFor(isa);
  if (first === null) return driver > NEWEST_DRIVER ? null : false;
  if (driver >= first) return true;
  return isa < OLDEST_ISA ? null : false;
}

export function isaName(isa: number): string {
  return `${Math.floor(isa / 100)}.${isa % 100}`;
}
