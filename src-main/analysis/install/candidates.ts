// Lists the files of an install that may be loaded, by name and folder alone. On a cluster each stat
// or open is a round trip, and most files of an environment are source, headers and data.
import { basename, dirname } from 'node:path';
import { sightOf } from '../../base/errors.ts';
import type { Unseen } from '../../base/unseen.ts';
import { LIBC } from '../../facts/glibc.ts';
import { leftoverAt, mayBeLeftover } from '../../facts/leftovers.ts';
import { choiceAtLink, lostPartAt } from '../../machine/linked-parts.ts';
import { isBoundFolder, isWithin, type Machine } from '../../machine/machine.ts';
import type { Wanted } from '../../machine/read-ahead.ts';
import { skippedAs, type Skipped } from '../../machine/walk.ts';
import { isFile } from './folders.ts';
import { isSiteFolder, noteUnpackedSite } from './python.ts';
import { IN_PROGRAM_FOLDER, SHARED_OBJECT_NAME } from './record-files.ts';
import { sitesOfPrefix } from './venvs.ts';

const SUFFIXES = [
  'py[cioxw]? px[di] pth typed ipynb R Rd r rd[sbx] rda m p[lm] pod tcl lua jl js ts css sh csh fish bat',
  'h hh hpp hxx h\\+\\+ cuh inc inl ipp tcc def c cc cpp cxx cu [fF](90)? o la pc cmake in mk m4 debug',
  'json ya?ml toml cfg ini conf xml txt rst md html? pdf tex log pem crt po mo qm qml msg enc',
  'png jpe?g gif svg ico ttf otf afm woff2? csv tsv np[yz] mat pkl h5 nc gz bz2 xz zst zip whl jar',
];
const NEVER_LOADED = new RegExp(`\\.(${SUFFIXES.join(' ').replaceAll(' ', '|')})$`);
/** These hold no file that is loaded, and are not entered. */
const RECORD_FOLDER = /^(__pycache__|conda-meta|\.git|.*\.(dist|egg)-info)$/;
const RECORD_FILE = /\/(conda-meta\/[^/]+\.json|INSTALLER|RECORD|METADATA)$/;
/** These hold thousands of files with no suffix. */
const DATA_FOLDER =
  /\/(include|(share|lib)\/(terminfo|man|locale|zoneinfo)|(pytz|tzdata)\/zoneinfo|tzdata)(\/|$)/;

export interface Candidates {
  /** As the install spells them, which may be through a symlink. Some may not be regular files. */
  files: string[];
  sites: string[];
  venvs: string[];
  condaPrefixes: string[];
  skipped: Skipped[];
  unseen: Unseen[];
}

const isNamedAsLoaded = (path: string, name: string) =>
  IN_PROGRAM_FOLDER.test(path) || SHARED_OBJECT_NAME.test(name);

function mayBeLoaded(path: string, name: string, isData: boolean): boolean {
  return isNamedAsLoaded(path, name) || (!isData && !NEVER_LOADED.test(name));
}

/** The folders and files that a survey of these paths will read. */
export function wantedUnder(paths: string[]): Wanted {
  return {
    folder: (path) => !/\/(__pycache__|\.git|sysroot|[^/]*\.egg-info)$/.test(path),
    file(path) {
      const folder = dirname(path);
      if (RECORD_FOLDER.test(basename(folder))) return RECORD_FILE.test(path);
      const top = paths.find((each) => isWithin(each, path)) ?? '';
      return mayBeLoaded(path, basename(path), DATA_FOLDER.test(folder.slice(top.length)));
    },
  };
}

/** A compiler's sysroot has a glibc of its own, and its files are only linked against. */
function isSysroot(machine: Machine, folder: string): boolean {
  const hasGlibc = (lib: string) => isFile(machine, `${folder}/${lib}/${LIBC}`);
  return basename(folder) === 'sysroot' && ['lib64', 'lib', 'usr/lib'].some(hasGlibc);
}

/** `paths` are real. */
export function candidatesUnder(machine: Machine, paths: string[]): Candidates {
  const found: Candidates = {
    files: [],
    sites: [],
    venvs: [],
    condaPrefixes: [],
    skipped: [],
    unseen: [],
  };
  const visited = new Set<string>();

  function visitLink(top: string, link: string): void {
    const { kind, path } = machine.locate(link);
    const leadsUp = isWithin(path, machine.locate(dirname(link)).path);
    if (kind === 'directory' && !leadsUp) visit(top, link, path);
  }

  function meetLink(top: string, link: string, isInSite: boolean): void {
    const lost = lostPartAt(machine, paths, link);
    if (lost) return void found.unseen.push(lost.unseen);
    // Python imports through these, wherever they lead.
    if (isInSite || isSiteFolder(link)) return visitLink(top, link);
    const { kind, path: folder } = machine.locate(link);
    if (kind !== 'directory' || visited.has(folder)) return;
    if (RECORD_FOLDER.test(basename(link)) || DATA_FOLDER.test(link.slice(top.length))) return;
    if (isSysroot(machine, link)) return visit(top, link, folder);
    const choice = choiceAtLink(machine, paths, { top, link, folder });
    if (choice === 'enter') visit(top, link, folder);
    else if (choice?.unseen) found.unseen.push(choice.unseen);
    else if (choice) found.skipped.push(choice);
  }

  function visitPrefix(top: string, prefix: string, names: string[]): void {
    if (names.includes('conda-meta')) found.condaPrefixes.push(prefix);
    else if (names.includes('pyvenv.cfg')) found.venvs.push(prefix);
    else return;
    const real = machine.locate(prefix).path;
    for (const site of sitesOfPrefix(machine, prefix)) {
      if (machine.locate(site).path !== real + site.slice(prefix.length)) visitLink(top, site);
    }
  }

  function visit(top: string, folder: string, real: string): void {
    if (visited.has(real) || (folder !== top && isBoundFolder(machine, real))) return;
    visited.add(real);
    if (folder !== top && isSysroot(machine, folder)) {
      const reason = "a compiler's sysroot, which is linked against and not run";
      return void found.skipped.push({ path: folder, reason });
    }
    const listing = sightOf(() => machine.children(real));
    if (listing.state === 'unseen')
      return void found.unseen.push(skippedAs(folder, listing.unseen).unseen);
    const isSite = isSiteFolder(folder);
    if (isSite) found.sites.push(folder);
    const names = listing.value.map(({ name }) => name);
    if (names.some((name) => name.endsWith('.dist-info'))) noteUnpackedSite(machine, folder);
    visitPrefix(top, folder, names);
    const isData = DATA_FOLDER.test(folder.slice(top.length));
    for (const { name, path, type } of listing.value) {
      const spelled = `${folder === '/' ? '' : folder}/${name}`;
      const leftover = mayBeLeftover(name) && leftoverAt(spelled, (each) => isFile(machine, each));
      if (leftover) {
        if (!RECORD_FOLDER.test(name) && mayBeLoaded(spelled, name, isData))
          found.skipped.push({ path: spelled, reason: leftover });
      } else if (type === 'directory') {
        if (!RECORD_FOLDER.test(name)) visit(top, spelled, path);
        if (isNamedAsLoaded(spelled, name)) found.files.push(spelled);
      } else if (mayBeLoaded(spelled, name, isData)) {
        if (type === 'link') meetLink(top, spelled, isSite);
        found.files.push(spelled);
      }
    }
  }

  for (const top of paths) {
    if (machine.locate(top).kind === 'file') found.files.push(top);
    else visit(top, top, top);
  }
  return found;
}
