// The links that a file or a build folder describes. Nothing in it is run.
import { basename, dirname } from 'node:path';
import { distinct } from '../../../base/collections.ts';
import { InputError, UnseenError, sightOf } from '../../../base/errors.ts';
import { unseenAt, type Unseen } from '../../../base/unseen.ts';
import { ninjaSteps } from '../../../formats/ninja.ts';
import type { Machine } from '../../../machine/machine.ts';
import { filesUnder } from '../../../machine/walk.ts';
import type { LinkCommand } from '../../../model/link-command.ts';
import { isFile, textOf, tidyPath, typedTextOf, under } from '../files.ts';
import { readBuildLog } from './build-log.ts';
import { logLines } from './log-lines.ts';
import { ShellReader, type Build } from './shell-links.ts';

const TARGET_LIST = 'CMakeFiles/TargetDirectories.txt';
/** A target's device link, and its host link. */
const SCRIPT_NAMES = ['dlink.txt', 'link.txt'];
/** Where CMake tries out the compiler while it configures. */
const PROBE_FOLDER = /\/CMakeFiles\/(CMakeScratch|CMakeTmp)\//;

function ninjaBuild(machine: Machine, file: string): Build {
  const folder = dirname(file);
  const reader = new ShellReader(machine, folder);
  const { build } = reader;
  for (const { outputs, command } of ninjaSteps(file, (path) =>
    textOf(machine, under(folder, path)),
  )) {
    const products = outputs.map((path) => tidyPath(machine, under(folder, path)));
    build.products.push(...products);
    // Ninja makes the folder of each output.
    build.madeFolders.push(...products.map(dirname));
    // CMake's device links are the only objects that a link makes.
    const [output = ''] = outputs;
    if (!output.endsWith('.o') || output.endsWith('device_link.o'))
      reader.readLine(command(), `${file}: ${output}`, folder);
  }
  return build;
}

/** CMake runs a link.txt from the folder above its CMakeFiles. Its objects are the build's own. */
function linkScript(machine: Machine, file: string): Build {
  const folder = /^(.*)\/CMakeFiles\/.+\.dir\/[^/]+$/.exec(file)?.[1] ?? dirname(file);
  const reader = new ShellReader(machine, folder);
  for (const { text, number } of logLines(typedTextOf(machine, file)))
    reader.readLine(text, `${file}:${number}`, folder);
  const { links, products } = reader.build;
  const objects = links.flatMap(({ words }) =>
    words.filter((word) => /CMakeFiles\/.*\.o$/.test(word)),
  );
  return {
    ...reader.build,
    products: [...products, ...objects.map((path) => tidyPath(machine, under(folder, path)))],
  };
}

/** Every link.txt of the CMake build that `folder` lies in; null if it lies in none. */
function scriptsOfBuild(machine: Machine, folder: string): string[] | null {
  const list = `${folder}/${TARGET_LIST}`;
  if (!isFile(machine, list))
    return folder === '/' ? null : scriptsOfBuild(machine, dirname(folder));
  const scripts = textOf(machine, list)
    .split('\n')
    .flatMap((target) => SCRIPT_NAMES.map((name) => machine.locate(`${target}/${name}`)));
  return scripts.filter(({ kind }) => kind === 'file').map(({ path }) => path);
}

/** Stands for the links that may be in what was not seen. CMake names a target's folder `NAME.dir`. */
function unreadLink(unread: Unseen, folder: string): LinkCommand {
  const target = /([^/]+)\.dir(\/|$)/.exec(unread.what)?.[1] ?? basename(unread.what);
  return { words: ['cc', '-o', target], folder, driver: null, unread };
}

/** One script that is unreadable or empty leaves the build's other links to be checked. */
function scriptOfBuild(machine: Machine, file: string): Build {
  const sight = sightOf(() => linkScript(machine, file));
  if (sight.state === 'present' && sight.value.links.length + sight.value.products.length > 0)
    return sight.value;
  const unseen =
    sight.state === 'unseen'
      ? sight.unseen
      : unseenAt('not-understood', file, 'it holds no link command', 'Run cmake again.');
  const { build } = new ShellReader(machine, dirname(file));
  return { ...build, links: [unreadLink(unseen, dirname(file))] };
}

/** The links of `scripts`, with the products of the whole build. */
function makefileBuild(machine: Machine, folder: string, scripts: string[]): Build {
  const all = distinct([...scripts, ...(scriptsOfBuild(machine, folder) ?? [])]);
  const builds = all.map((script) => scriptOfBuild(machine, script));
  return {
    links: builds.slice(0, scripts.length).flatMap(({ links }) => links),
    products: builds.flatMap(({ products }) => products),
    madeFolders: builds.flatMap(({ madeFolders }) => madeFolders),
    removed: [],
    includeFolders: builds.flatMap(({ includeFolders }) => includeFolders),
  };
}

function makefileBuildUnder(machine: Machine, folder: string): Build {
  const files = [...filesUnder(machine, folder)].filter(
    ({ path }) => !PROBE_FOLDER.test(path.slice(folder.length)),
  );
  const scripts = files.flatMap((file) =>
    'foundAt' in file && SCRIPT_NAMES.includes(basename(file.path)) ? file.path : [],
  );
  const unseen = files.flatMap((file) => ('reason' in file && file.unseen) || []);
  if (scripts.length === 0 && unseen[0]) throw new UnseenError(unseen[0]);
  const build = makefileBuild(machine, folder, scripts);
  return { ...build, links: [...build.links, ...unseen.map((each) => unreadLink(each, folder))] };
}

function buildAt(machine: Machine, typed: string): Build {
  const { kind, path } = machine.requireListable(typed);
  if (kind === 'directory') {
    const ninja = `${path}/build.ninja`;
    return isFile(machine, ninja) ? ninjaBuild(machine, ninja) : makefileBuildUnder(machine, path);
  }
  if (path.endsWith('.ninja')) return ninjaBuild(machine, path);
  if (SCRIPT_NAMES.includes(basename(path))) {
    const { links } = linkScript(machine, path);
    return { ...makefileBuild(machine, dirname(path), [path]), links };
  }
  if (['elf', 'archive'].includes(machine.open(path).format)) {
    throw new InputError(
      typed,
      'is already built; give its link command, as in `linkscope link -- cc main.o -lm`',
    );
  }
  return readBuildLog(machine, typed, dirname(path), typedTextOf(machine, path));
}

/** A log may show a command twice, as Ninja does for one that failed. */
function commandsOf(name: string, { links, products, ...build }: Build): LinkCommand[] {
  if (links.length === 0) {
    throw new InputError(
      name,
      'holds no link command; give a link.txt, a build folder of CMake or Ninja, or the log of `make VERBOSE=1` or `ninja -v`',
    );
  }
  const once = new Map(
    links.map((link) => [JSON.stringify([link.folder, link.words, link.variables]), link]),
  );
  const includeFolders = distinct(build.includeFolders);
  const madeFolders = distinct(build.madeFolders);
  return [...once.values()].map((link) => ({ ...link, products, madeFolders, includeFolders }));
}

export function linkCommandsAt(machine: Machine, path: string): LinkCommand[] {
  return commandsOf(path, buildAt(machine, path));
}
