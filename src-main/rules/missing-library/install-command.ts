// The command that installs a package again, with a tool that can reach its environment.
import { basename, dirname, join, relative } from 'node:path';
import { damageAt } from '../../analysis/install/file-kinds.ts';
import { isFile, isFolder, readFacts } from '../../analysis/install/folders.ts';
import { prefixOf } from '../../analysis/install/prefixes.ts';
import { PIP_INSTALLER, normalisedName } from '../../analysis/install/record-files.ts';
import { condaRecords } from '../../analysis/install/records.ts';
import { shellWord } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';
import type { RecordedPackage } from '../../model/causes/missing-library.ts';
import type { Advice } from '../../model/fix.ts';
import { condaSourceOf, condaToolOf } from './conda-source.ts';

const SITE_FOLDER = /^(?<prefix>.*)\/lib(?:64)?\/(?<python>python[^/]*)\/[^/]+$/;

function isInstalledByUv(machine: Machine, { installer, record }: RecordedPackage): boolean {
  const tool =
    installer === 'pip' && readFacts(machine, `${dirname(record)}/INSTALLER`, PIP_INSTALLER);
  return tool && tool.state === 'present' && tool.value === 'uv';
}

function pipWords(machine: Machine, owner: RecordedPackage): string[] {
  const { home } = owner;
  const { prefix, python: versioned = 'python3' } = SITE_FOLDER.exec(home)?.groups ?? {};
  const isVenv = machine.locate(`${prefix}/pyvenv.cfg`).kind === 'file';
  const python =
    [`${prefix}/bin/python`, `${prefix}/bin/${versioned}`].find(
      (path) => prefix !== undefined && machine.locate(path).kind === 'file',
    ) ?? (isVenv ? `${prefix}/bin/python` : undefined);
  // `pip install --user` and `--target` fill a folder that has no Python of its own.
  if (!python) {
    const place = prefix?.endsWith('/.local') ? ['--user'] : ['--upgrade', '--target', home];
    return [versioned, '-m', 'pip', 'install', ...place];
  }
  if (isInstalledByUv(machine, owner)) return ['uv', 'pip', 'install', '--python', python];
  return isVenv && !isFolder(machine, `${home}/pip`)
    ? ['pip', '--python', python, 'install']
    : [python, '-m', 'pip', 'install'];
}

/** An environment does not remember the `-c` that it was made with. */
function condaWords(machine: Machine, owner: RecordedPackage): string[] {
  const channel = condaSourceOf(machine, owner)?.channel;
  return [
    condaToolOf(machine, owner),
    'install',
    '-p',
    owner.home,
    ...(channel ? ['-c', channel] : []),
  ];
}

/** pixi keeps an environment as its lock file says, so no other tool may install into one. */
function pixiReinstall(machine: Machine, owner: RecordedPackage, words: string[]) {
  const prefix = prefixOf(machine, owner.record)?.folder ?? '';
  const [, project, name] = /^(.*)\/\.pixi\/envs\/([^/]+)$/.exec(prefix) ?? [];
  if (!project || !name) return null;
  return ['pixi', 'reinstall', '--manifest-path', project, '-e', name, ...words]
    .map(shellWord)
    .join(' ');
}

export function installCommand(machine: Machine, owner: RecordedPackage, words: string[]): string {
  const start = owner.installer === 'conda' ? condaWords(machine, owner) : pipWords(machine, owner);
  return [...start, ...words].map(shellWord).join(' ');
}

/** A record of conda's is named NAME-VERSION-BUILD.json, with the name as conda spells it. */
const condaSpecOf = ({ record }: RecordedPackage) =>
  /^(.+)-([^-]+)-([^-]+)\.json$/.exec(basename(record))?.slice(1);

/** The version is pinned, and conda's build too, so that the repair changes nothing else. */
const releaseOf = (owner: RecordedPackage) =>
  condaSpecOf(owner)?.join('=') ?? `${owner.name}==${owner.version}`;

/** Installs the release that is there once more, with these options of pip's or conda's. */
function repairCommand(machine: Machine, owner: RecordedPackage, options: string[]): string {
  const only = options.includes('--no-deps') ? [condaSpecOf(owner)?.[0] ?? owner.name] : [];
  const byPixi = pixiReinstall(machine, owner, only);
  if (byPixi) return byPixi;
  const command = installCommand(machine, owner, [...options, releaseOf(owner)]);
  // mamba does not fetch what it reinstalls. If its cache lacks the package, it removes it and stops.
  const isMamba = owner.installer === 'conda' && condaToolOf(machine, owner) !== 'conda';
  return isMamba ? `${command} --download-only && ${command}` : command;
}

const isCondas = (machine: Machine, owner: RecordedPackage) =>
  owner.installer === 'conda' && !pixiReinstall(machine, owner, []);

/** Installs what a package depends on. conda assumes that an installed package has them. */
export function dependencyCommand(
  machine: Machine,
  owner: RecordedPackage,
  options: string[],
): string {
  if (!isCondas(machine, owner)) return repairCommand(machine, owner, options);
  const installed = condaRecords(machine, owner.home).packages.map(({ name }) => name);
  const unmet = (condaSourceOf(machine, owner)?.depends ?? []).filter((spec) => {
    // `__glibc` and its like stand for the machine.
    const name = /^[a-z\d][\w.-]*/i.exec(spec)?.[0];
    return name && !installed.includes(normalisedName(name));
  });
  return unmet.length > 0
    ? installCommand(machine, owner, unmet)
    : repairCommand(machine, owner, options);
}

export function reinstallAdvice(
  machine: Machine,
  owner: RecordedPackage,
  more: string[] = [],
): Advice {
  const command = repairCommand(machine, owner, ['--force-reinstall', '--no-deps', ...more]);
  return { fix: `Install ${owner.name} again.`, commands: [command] };
}

/** conda and uv link their cache's files into an environment, and would link a damaged one again. */
export function damageAdvice(machine: Machine, owner: RecordedPackage, path: string): Advice {
  if (isInstalledByUv(machine, owner)) return reinstallAdvice(machine, owner, ['--no-cache']);
  const advice = reinstallAdvice(machine, owner);
  const cache = isCondas(machine, owner) && condaSourceOf(machine, owner)?.extracted_package_dir;
  const copy =
    cache && machine.see(`${machine.root}${cache}/${relative(owner.home, path)}`, 'file');
  if (!copy || copy.state !== 'present' || !damageAt(machine, copy.value)) return advice;
  return {
    fix: `Install ${owner.name} again from a new download, since its copy in ${cache} is damaged too. Delete that folder, or other environments will get the damage.`,
    commands: advice.commands.map((command) => `(export CONDA_PKGS_DIRS=$(mktemp -d); ${command})`),
  };
}

/** Rscript cannot ask which mirror to use, and stops if none is set. */
const CHOOSE_MIRROR =
  'if ("@CRAN@" %in% getOption("repos")) chooseCRANmirror(ind = 1, local.only = TRUE)';

/** R keeps a package's code in LIBRARY/NAME/libs, and no record of it. Null for any other file. */
export function rPackageAdvice(machine: Machine, path: string): Advice | null {
  const [, library, name] = /^(.*)\/([A-Za-z][\w.]*)\/libs\/[^/]+$/.exec(path) ?? [];
  if (!library || !name || !isFolder(machine, `${library}/${name}/Meta`)) return null;
  const call = `install.packages("${name}", lib = ${JSON.stringify(library)})`;
  // R's own library lies beside its programs. The R of any other library is not known.
  const beside = join(library, '../bin/Rscript');
  const rscript = isFile(machine, beside) ? beside : 'Rscript';
  return {
    fix: `Install the R package ${name} again, which builds it for the libraries that are here.`,
    commands: [[rscript, '-e', CHOOSE_MIRROR, '-e', call].map(shellWord).join(' ')],
  };
}
