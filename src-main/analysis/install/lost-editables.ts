// Editable installs that Python no longer finds, because the .pth file that led to them is gone or
// has lost its line. pip still lists them, and their extensions cannot be checked.
import { basename, dirname } from 'node:path';
import { unseenAt, type Unseen } from '../../base/unseen.ts';
import { isWithin } from '../../machine/machine.ts';
import { EDITABLE_PROJECT } from './editables.ts';
import { FactReader, isAbsent } from './folders.ts';
import { PATH_FILE, placedFrom } from './import-paths.ts';
import { pipRecords } from './records.ts';
import type { Survey } from './survey.ts';

function notImported(path: string, problem: string, name: string, project: string): Unseen {
  const reason = `${problem}, so Python does not find the editable install of ${name}`;
  return unseenAt('unreadable', path, reason, `Run \`pip install -e\` again in ${project}.`);
}

/** Null if the file works, or could not be read. `gone` are its lines, if they all lead nowhere. */
function faultOf(reader: FactReader, path: string): { problem: string; gone: string[] } | null {
  const { machine } = reader;
  if (isAbsent(machine, path)) return { problem: 'it is gone', gone: [] };
  const facts = reader.facts(path, PATH_FILE);
  if (facts?.runsCode !== false) return null;
  const gone = facts.folders.map((line) => placedFrom(machine, dirname(path), line));
  if (!gone.every((folder) => isAbsent(machine, folder))) return null;
  return { problem: gone.length > 0 ? 'it names no folder that is there' : 'it is empty', gone };
}

/** Other packages' .pth files are often removed on purpose. */
function lostPathFiles(reader: FactReader, site: string): Unseen[] {
  const { machine } = reader;
  return pipRecords(machine, site).packages.flatMap(({ name, record, pathFiles = [] }) =>
    pathFiles.flatMap((path) => {
      const fault = faultOf(reader, path);
      const project = fault && reader.facts(`${dirname(record)}/direct_url.json`, EDITABLE_PROJECT);
      // The survey has already reported a lost folder of the project.
      if (!project || fault.gone.some((each) => isWithin(machine.root + project, each))) return [];
      return notImported(path, fault.problem, name, project);
    }),
  );
}

/** `setup.py develop` writes an egg-link, which Python does not read, and a line of easy-install.pth. */
function lostEggLinks(reader: FactReader, site: string): Unseen[] {
  const { machine } = reader;
  const names = reader.names(site);
  const linesOf = (name: string) => reader.facts(`${site}/${name}`, PATH_FILE)?.folders ?? [];
  const placeOf = (line: string) => machine.locate(placedFrom(machine, site, line));
  return names
    .filter((name) => /^[^.].*\.egg-link$/.test(name))
    .flatMap((link) => {
      const [project] = linesOf(link);
      if (!project) return [];
      const { kind, path } = placeOf(project);
      const lines = names.filter((name) => name.endsWith('.pth')).flatMap(linesOf);
      if (kind !== 'absent' && lines.some((line) => placeOf(line).path === path)) return [];
      const [problem, where] =
        kind === 'absent'
          ? [`its folder ${project} is gone`, 'the folder where it now is']
          : ['no .pth file names its folder', project];
      return notImported(`${site}/${link}`, problem, basename(link, '.egg-link'), where);
    });
}

export function lostEditables({ machine, sites, paths }: Survey): Unseen[] {
  const reader = new FactReader(machine);
  const lost = sites
    .filter((site) => paths.some((path) => isWithin(path, site)))
    .flatMap((site) => [...lostPathFiles(reader, site), ...lostEggLinks(reader, site)]);
  return [...lost, ...reader.unseen];
}
