// What the real ld.so does with a program, in the shape of `linkscope resolve --json`.
//
// Start-up is observed in tracing mode, where no code of the program or its libraries runs.
// Only when `dlopen` is given is the program really run. It must then be a host that passes
// each argument (LIB[,global][,deepbind]) to dlopen, as `host` in helpers.sh does.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LOADER = '/lib64/ld-linux-x86-64.so.2';
const VDSO = 'linux-vdso.so.1';
const BIG = 1 << 29;
const DT = {
  PLTRELSZ: 2,
  STRTAB: 5,
  SYMTAB: 6,
  RELA: 7,
  RELASZ: 8,
  JMPREL: 23,
  VERSYM: 0x6ffffff0,
  VERDEF: 0x6ffffffc,
  VERNEED: 0x6ffffffe,
};

/** The file is not something this machine's loader starts: a script, a static or foreign program. */
export class NotDynamic extends Error {}

function memo(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}
const real = memo((path) => realpathSync.native(path));
const readelf = (flags, path) =>
  execFileSync('readelf', [flags, path], {
    encoding: 'utf8',
    maxBuffer: BIG,
    stdio: ['ignore', 'pipe', 'ignore'],
    env: { PATH: process.env.PATH },
  });

/**
 * Symbol -> the versions an object's relocations ask for: a failed lookup logs no version.
 * Read by hand, because readelf loses the names when there are no sections and no exports.
 */
const versionsAsked = memo((path) => {
  const elf = readFileSync(path);
  const [u16, u32, u64] = [
    (at) => elf.readUInt16LE(at),
    (at) => elf.readUInt32LE(at),
    (at) => Number(elf.readBigUInt64LE(at)),
  ];
  const segments = Array.from({ length: u16(56) }, (_, i) => u64(32) + i * 56);
  const tags = new Map();
  for (let at = u64(segments.find((p) => u32(p) === 2) + 8); u64(at); at += 16)
    tags.set(u64(at), u64(at + 8));
  const table = (tag) => {
    const address = tags.get(tag);
    const load = segments.find(
      (p) => u32(p) === 1 && address >= u64(p + 16) && address < u64(p + 16) + u64(p + 32),
    );
    return load && address - u64(load + 16) + u64(load + 8);
  };
  const [strings, symbols, versym] = [DT.STRTAB, DT.SYMTAB, DT.VERSYM].map(table);
  const text = (at) => elf.toString('utf8', strings + u32(at), elf.indexOf(0, strings + u32(at)));
  const chain = (at, next) =>
    at ? [at, ...chain(u32(at + next) && at + u32(at + next), next)] : [];

  const versions = new Map();
  for (const need of chain(table(DT.VERNEED), 12))
    for (const aux of chain(need + u32(need + 8), 12))
      versions.set(u16(aux + 6) & 0x7fff, text(aux + 8));
  for (const def of chain(table(DT.VERDEF), 16))
    if (u16(def + 4) > 1) versions.set(u16(def + 4), text(def + u32(def + 12)));

  const asked = new Map();
  for (const [start, size] of [
    [table(DT.RELA), tags.get(DT.RELASZ)],
    [table(DT.JMPREL), tags.get(DT.PLTRELSZ)],
  ])
    for (let at = start; at < start + size; at += 24) {
      const index = u32(at + 12);
      if (!index) continue;
      const name = text(symbols + index * 24);
      asked.set(
        name,
        (asked.get(name) ?? new Set()).add(
          (versym && versions.get(u16(versym + index * 2) & 0x7fff)) ?? null,
        ),
      );
    }
  return asked;
});

/** The whole environment of a loader run: nothing is inherited. */
export function loaderEnv({ libraryPath = [], preload = [] }) {
  return {
    ...(libraryPath.length && { LD_LIBRARY_PATH: libraryPath.join(':') }),
    ...(preload.length && { LD_PRELOAD: preload.join(':') }),
  };
}

function observe(command, args, env) {
  const dir = mkdtempSync(join(tmpdir(), 'linkscope-oracle-'));
  try {
    const debug = {
      LD_BIND_NOW: '1',
      LD_DEBUG: 'files,reloc,symbols,bindings,scopes',
      LD_DEBUG_OUTPUT: join(dir, 'log'),
    };
    const run = spawnSync(command, args, {
      env: { ...env, ...debug },
      encoding: 'utf8',
      maxBuffer: BIG,
      timeout: 120_000,
    });
    if (run.status !== 0)
      throw new Error(
        `${command} ended with ${run.error ?? run.signal ?? run.status}: ${run.stderr}`,
      );
    const log = readFileSync(join(dir, `log.${run.pid}`), 'utf8').split('\n');
    return { stdout: run.stdout, log: log.map((line) => line.slice(line.indexOf('\t') + 1)) };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

// Only lookups made while an object is being relocated count, which leaves out dlsym.
// A lookup logs one `symbol=` line for each object tried (two rounds for a protected
// symbol), then a `binding` line if it succeeded. A weak one fails without a word.
function bindingsIn(log) {
  const relocated = [];
  let current = null;
  let pending = null;
  const settle = () => {
    if (pending !== null) current.failed.add(pending);
    pending = null;
  };
  for (const line of log) {
    let m;
    if ((m = /^relocation processing: (.*?)(?: \(lazy\))?$/.exec(line))) {
      settle();
      relocated.push((current = { from: real(m[1]), bound: [], failed: new Set() }));
    } else if (
      /^(calling (pre)?init|opening file=|initialize program|transferring control)/.test(line)
    ) {
      settle();
      current = null;
    } else if (!current || line.includes(VDSO)) {
      continue; // libc's IFUNC resolvers consult the vdso in the middle of relocation
    } else if ((m = /^symbol=(.*); {2}lookup in file=/.exec(line))) {
      if (m[1] !== pending) settle();
      pending = m[1];
    } else if (
      (m = /^binding file (.*) \[0\] to (.*) \[0\]: \w+ symbol `(.*)'(?: \[(.*)\])?$/.exec(line))
    ) {
      pending = null;
      if (real(m[1]) === current.from)
        current.bound.push({ symbol: m[3], version: m[4] ?? null, to: real(m[2]) });
    }
  }
  settle();
  return relocated.flatMap(({ from, bound, failed }) => {
    const unresolved = [...failed].flatMap((symbol) => {
      const asked = [...(versionsAsked(from).get(symbol) ?? [])];
      if (!asked.length)
        throw new Error(`${from}: ld.so looked up ${symbol}, which no relocation names`);
      const unbound = asked.filter(
        (version) => !bound.some((b) => b.symbol === symbol && b.version === version),
      );
      return (unbound.length ? unbound : asked).map((version) => ({ symbol, version, to: null }));
    });
    return [...bound, ...unresolved].map(({ symbol, version, to }) => ({
      symbol,
      version,
      from,
      to,
    }));
  });
}

// Tracing lists a name once for every requester that could not find it, and nobody searches
// again after a success, so the first requests are the failed ones. It also lists an absent
// DT_AUXILIARY object, which a real start ignores.
function missingIn({ stdout, log }) {
  const requests = log
    .map((line) => /^file=(.*) \[0\]; {2}needed by (.*) \[0\]$/.exec(line))
    .filter(Boolean);
  return [...stdout.matchAll(/^\t(.*) => not found$/gm)]
    .map(([, name]) => ({
      name,
      neededBy: real(
        requests.splice(
          requests.findIndex((r) => r[1] === name),
          1,
        )[0][2],
      ),
    }))
    .filter(
      ({ name, neededBy }) => !readelf('-Wd', neededBy).includes(`Auxiliary library: [${name}]`),
    );
}

function requireDynamic(program) {
  try {
    if (real(/program interpreter: (.*)\]/.exec(readelf('-Wl', program))[1]) === real(LOADER))
      return;
  } catch {
    // not ELF, or no interpreter that exists here
  }
  throw new NotDynamic(`${program} is not started by ${LOADER}`);
}

const distinct = (rows) => [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];

/**
 * options: { libraryPath, preload, dlopen }, each an array of strings.
 * `unobserved` lists objects whose own relocations this run could not see.
 */
export function oracle(program, options = {}) {
  const main = real(program); // the kernel resolves symlinks before $ORIGIN is derived
  requireDynamic(main);
  const env = loaderEnv(options);
  const trace = observe(LOADER, [main], { ...env, LD_TRACE_LOADED_OBJECTS: '1', LD_WARN: '1' });
  const listed = [...trace.stdout.matchAll(/^\t(?:.* => )?(.*) \(0x\w+\)$/gm)].map((m) => m[1]);
  let paths = [main, ...listed.filter((name) => name !== VDSO).map(real)];
  let bindings = bindingsIn(trace.log);
  let unobserved = [real(LOADER)]; // tracing exits before ld.so relocates itself

  if (options.dlopen?.length) {
    const { log } = observe(main, options.dlopen, env);
    // Read from ld.so's own relocation on. Just before it, ld.so looks up malloc and friends
    // in the program's name; those are no relocations, and the trace has covered the rest.
    const self = log.findIndex((line) => /^relocation processing: .*\/ld-linux/.test(line));
    bindings = bindings.concat(bindingsIn(log.slice(self)));
    unobserved = [];
    const scopes = log.flatMap((line) => /^ scope \d+: (.*)/.exec(line)?.[1].split(' ') ?? []);
    const seen = distinct(scopes.filter((name) => name !== VDSO).map(real));
    if (paths.some((path, i) => seen[i] !== path))
      throw new Error('the trace and the real run disagree on load order');
    paths = seen;
  }
  return {
    objects: paths.map((path) => ({ path })),
    missing: distinct(missingIn(trace)),
    bindings: distinct(bindings),
    unobserved,
  };
}
