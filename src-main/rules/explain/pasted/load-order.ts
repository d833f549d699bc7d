// The output of ldd is a load order, and that of `readelf -d` the start of one.
import { sdkAt } from '../../../analysis/toolchains/sdk-paths.ts';
import { distinct, groupBy } from '../../../base/collections.ts';
import { listed } from '../../../base/text.ts';
import { isInStubsFolder } from '../../../facts/cuda.ts';
import { hasWheelHash, libraryStem } from '../../../facts/library-names.ts';
import { MKL_FILES } from '../../../facts/mkl.ts';
import * as sdk from '../../../facts/nvhpc.ts';
import { BY_NAME_ALONE, INTEL_FORTRAN, MPI_STEM } from '../../../facts/runtimes.ts';
import type { LogLine } from '../log-lines.ts';
import { looksLikeConda } from '../messages/place-hints.ts';
import type { Sighting } from '../sighting.ts';
import { seenIn, type Reader } from './reader.ts';

interface Entry {
  name: string;
  /** Empty if it is not found, or not shown. */
  path: string;
  line: LogLine;
  /** The file that ldd was asked about, if the command is shown. */
  subject: string;
}

const LDD_ROW = /^(?<name>\S+\.so\S*) +=> +(?<path>\S*\/\S+)?/;
const NEEDED_ROW = /NEEDED\)?\s+(?:Shared library: \[)?(?<name>[^\s\]]+)/;
const LDD_COMMAND = /\bldd (?:-\w+ )*(\S+)/;
/** ldd prints the loader with no arrow, and mail programs add empty lines. */
const WIDEST_GAP = 2;

function listingsIn(lines: LogLine[]): Entry[][] {
  const listings: Entry[][] = [[]];
  let subject = '';
  for (const line of lines) {
    const { name, path = '' } =
      (LDD_ROW.exec(line.text) ?? NEEDED_ROW.exec(line.text))?.groups ?? {};
    const current = listings.at(-1) ?? [];
    const gap = line.number - (current.at(-1)?.line.number ?? line.number);
    if (gap > WIDEST_GAP) subject = '';
    subject = LDD_COMMAND.exec(line.text)?.[1] ?? subject;
    if (!name || gap > WIDEST_GAP || current.some((each) => each.name === name)) listings.push([]);
    if (name) listings.at(-1)?.push({ name, path, line, subject });
  }
  return listings;
}

const linesOf = (entries: Entry[]) => entries.map(({ line }) => line);
const namesOf = (entries: Entry[]) => listed(entries.map(({ name }) => name));
const named = (listing: Entry[], pattern: RegExp) => listing.find(({ name }) => pattern.test(name));

function stubsFirst(listing: Entry[]): Sighting[] {
  const stub = named(listing, sdk.SUPPORT_LIBRARY);
  const behind = stub ? listing.slice(listing.indexOf(stub)) : [];
  const runtime = [sdk.ACC_HOST_LIBRARY, sdk.ACC_DEVICE_LIBRARY].flatMap(
    (pattern) => named(behind, pattern) ?? [],
  );
  if (!stub || runtime.length === 0) return [];
  const meaning = `${stub.name} loads before ${namesOf(runtime)}. It has stubs for the OpenACC runtime that do nothing, so they win, and the program finds no GPU. Take an explicit -lnvc off the link line, or link with NVHPC's compiler and -acc, which put it last.`;
  const facts = { id: 'listed-stubs-first', meaning };
  return [seenIn(linesOf([stub, ...runtime]), { ...facts, leads: ['acc-runtime-shadowed'] })];
}

function driverStubs(listing: Entry[]): Sighting[] {
  const stubs = listing.filter(({ path }) => isInStubsFolder(path));
  if (stubs.length === 0) return [];
  const meaning = `${namesOf(stubs)} comes from a stubs folder, whose libraries are for linking and do nothing. Take that folder out of LD_LIBRARY_PATH and off the run path.`;
  return [seenIn(linesOf(stubs), { id: 'listed-stub', meaning, leads: ['stub-library'] })];
}

const { openMpi, mpich, gnuOpenMp, otherOpenMp } = BY_NAME_ALONE;

/** Libraries that must not be in one process, and why. */
const CONFLICTS: [RegExp, RegExp, string][] = [
  [
    openMpi,
    mpich,
    'are two MPIs, and the first gets the calls that are meant for both. Build every part with one mpicc.',
  ],
  [
    gnuOpenMp,
    sdk.ACC_HOST_LIBRARY,
    'do not go together: NVHPC\'s OpenACC runtime calls into GNU libgomp, which ends in "libgomp: TODO" or a run on the CPU. Keep -lgomp, and libraries built with GCC\'s -fopenmp, off the link.',
  ],
  [
    gnuOpenMp,
    otherOpenMp,
    'are two OpenMP runtimes, which may divide the calls or each start a set of threads. Build every part for one; with GCC, take mkl_gnu_thread.',
  ],
  [
    MKL_FILES.narrow,
    MKL_FILES.wide,
    "are MKL's layers for 32-bit and for 64-bit integers. They have the same names, so one gets the other's calls. Link only one width.",
  ],
  [
    MKL_FILES.blacsForMpich,
    openMpi,
    'do not go together: that BLACS layer is for Intel MPI and MPICH. Link mkl_blacs_openmpi in its place.',
  ],
  [
    MKL_FILES.blacsForOpenMpi,
    mpich,
    'do not go together: that BLACS layer is for Open MPI. Link mkl_blacs_intelmpi in its place.',
  ],
  [
    MKL_FILES.forGfortran,
    INTEL_FORTRAN,
    'do not go together: that layer of MKL is for gfortran, which returns complex results in another way than Intel Fortran. Link mkl_intel_lp64 in its place.',
  ],
];

function conflicts(listing: Entry[]): Sighting[] {
  // The SDK's libgomp is a link to its own runtime.
  const entries = listing.filter(({ name, path }) => !(gnuOpenMp.test(name) && sdkAt(path)));
  return CONFLICTS.flatMap(([one, other, consequence]) => {
    const pair = [named(entries, one) ?? [], named(entries, other) ?? []].flat();
    if (pair.length < 2) return [];
    const meaning = `${namesOf(pair)} ${consequence}`;
    const mention = { library: pair[0]?.name };
    return seenIn(linesOf(pair), {
      id: 'listed-conflict',
      meaning,
      leads: ['mixed-runtimes'],
      mention,
    });
  });
}

function twoVersions(listing: Entry[]): Sighting[] {
  const versioned = listing.filter(
    ({ name }) => /\.so\.\d/.test(name) && !hasWheelHash(name) && libraryStem(name) !== MPI_STEM,
  );
  return [...groupBy(versioned, ({ name }) => libraryStem(name)).values()].flatMap((alike) => {
    if (alike.length < 2) return [];
    const meaning = `${namesOf(alike)} are two releases of one library. Unless its symbols have versions, the first gets the calls that are meant for both. Build every part against one.`;
    const facts = { id: 'listed-two-versions', meaning, mention: { library: alike[0]?.name } };
    return seenIn(linesOf(alike), { ...facts, leads: ['mixed-runtimes'] });
  });
}

function twoSdkReleases(listing: Entry[]): Sighting[] {
  const ofSdk = listing.filter(({ name, path }) => sdk.isSdkLibrary(name) && sdkAt(path));
  const byRelease = groupBy(ofSdk, ({ path }) => sdkAt(path)?.release ?? '');
  if (byRelease.size < 2) return [];
  const firsts = [...byRelease.values()].flatMap((entries) => entries.slice(0, 1));
  const meaning = `NVHPC's runtime comes from the releases ${listed([...byRelease.keys()])}, whose parts are not made to work together. Load only the module of the release that built the program.`;
  const facts = { id: 'listed-two-releases', meaning };
  return [seenIn(linesOf(firsts), { ...facts, leads: ['sdk-release-mismatch'] })];
}

function condaLibraries(listing: Entry[]): Sighting[] {
  const strays = listing.filter(
    ({ path, subject }) =>
      looksLikeConda(path) &&
      /^\/(usr|s?bin|opt|apps?|sw)\//.test(subject) &&
      !looksLikeConda(subject),
  );
  if (strays.length === 0) return [];
  const meaning = `${strays[0]?.subject} gets ${namesOf(strays)} from what seems to be a conda environment, and is not in one. Unless it was built against that, take conda's lib folder out of LD_LIBRARY_PATH; conda's own programs do not need it there.`;
  return [seenIn(linesOf(strays), { id: 'listed-conda-library', meaning, leads: [] })];
}

const CHECKS = [stubsFirst, condaLibraries, driverStubs, conflicts, twoVersions, twoSdkReleases];

export const LOAD_ORDER: Reader = {
  // A command line between two listings separates them.
  keywords: [' => ', 'NEEDED', 'ldd ', 'readelf ', 'objdump '],
  read(lines) {
    const all = listingsIn(lines).flatMap((listing) => CHECKS.flatMap((check) => check(listing)));
    // Each rank of a job may print the same listing.
    const meanings = distinct(all.map(({ message }) => message.meaning));
    return meanings.flatMap((each) => all.find(({ message }) => message.meaning === each) ?? []);
  },
};
