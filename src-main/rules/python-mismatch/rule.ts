// An extension that ld.so would load, but that does not fit the Python or the NumPy of its
// environment. It is looked for in an install, and in a recorded run that failed.
import { basename, dirname } from 'node:path';
import { isAbsent } from '../../analysis/install/folders.ts';
import {
  hasExtensionTag,
  installedPath,
  moduleOfMember,
  pythonVersionOf,
} from '../../analysis/install/python.ts';
import { condaRecords, ownerOf, pipRecords } from '../../analysis/install/records.ts';
import type { Survey } from '../../analysis/install/survey.ts';
import { attempt } from '../../base/errors.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import type { PythonMismatchCause } from '../../model/causes/python-mismatch.ts';
import type { Member } from '../../model/install.ts';
import type { Process } from '../../model/process.ts';
import type { InstallContext } from '../install/context.ts';
import { installCommand, reinstallAdvice } from '../missing-library/install-command.ts';
import type { Draft, Rule } from '../rule.ts';
import { failureOf, victimAlone } from '../shared/consequence.ts';
import { noLens } from '../shared/declarations.ts';
import { asUnreached } from '../shared/reach.ts';
import { NUMPY_HEADERS, numpy2Around } from './numpy.ts';

type OwnDraft = Draft<PythonMismatchCause>;

function pythonPackageOf(install: InstallContext) {
  const { member, survey } = install;
  const { site, top } = moduleOfMember(survey.machine, member);
  const folder = `${site}/${top}`;
  const isKin = ({ kind, foundAt }: Member) => kind === 'extension' && isWithin(folder, foundAt);
  const consequence = () =>
    install.isImportedByPackage()
      ? `\`import ${top}\` will fail`
      : failureOf(victimAlone(survey.machine, member));
  return { site, top, folder, consequence, extensions: () => survey.members.filter(isKin) };
}

const headersOf = (machine: Machine, { path }: Member) => machine.open(path).probe(NUMPY_HEADERS);

function builtForNumpy1(machine: Machine, member: Member, consequence: () => string): OwnDraft[] {
  const numpy = numpy2Around(machine, installedPath(member));
  if (!numpy || headersOf(machine, member) !== 1) return [];
  const { site, top } = moduleOfMember(machine, member);
  const folder = `${site}/${top}`;
  const owner = ownerOf(machine, member.path);
  const upgrade = owner?.installer === 'pip' ? ['--upgrade', owner.name] : null;
  const draft: OwnDraft = {
    cause: { kind: 'built-for-numpy-1', folder, file: member.path, numpy: numpy.version },
    severity: 'error',
    certainty: 'certain',
    message: `${consequence()}: ${top} was built for NumPy 1, and NumPy ${numpy.version} is installed`,
    symptom:
      '"A module that was compiled using NumPy 1.x cannot be run in NumPy 2", or "numpy.dtype size changed".',
    evidence: [`${basename(member.path)} has the import code of NumPy 1's headers`],
    fix: `Get a build of ${top} for NumPy 2. If there is none, install 'numpy<2'.`,
    commands: [
      owner && upgrade
        ? installCommand(machine, owner, upgrade)
        : installCommand(machine, numpy, ['numpy<2']),
    ],
    symbols: [],
    objects: [member.path],
  };
  return [draft];
}

function numpyInInstall(install: InstallContext): OwnDraft[] {
  const { machine } = install.survey;
  const { consequence, extensions } = pythonPackageOf(install);
  return builtForNumpy1(machine, install.member, consequence).map((draft) => {
    // A package may hold a build for each, and choose.
    const hasBoth = extensions().some((each) => attempt(() => headersOf(machine, each)) === 2);
    return hasBoth && !install.isImportedByPackage() ? asUnreached(draft) : draft;
  });
}

/** ld.so loads such an extension, and its import fails afterwards. */
function numpyInFailedRun({ machine, run, dlopens }: Process): OwnDraft[] {
  if (!run?.ending || run.ending.code === 0) return [];
  return dlopens.flatMap(({ root }) => {
    if (!root || !hasExtensionTag(root.foundAt)) return [];
    const member: Member = { kind: 'extension', path: root.path, foundAt: root.foundAt };
    return builtForNumpy1(machine, member, () => failureOf(victimAlone(machine, member)));
  });
}

/** Python looks only for its own suffix, so it does not even see such a file. */
function builtForOtherPython(install: InstallContext): OwnDraft[] {
  const { member, survey } = install;
  const { machine } = survey;
  const { site, top, folder, consequence, extensions } = pythonPackageOf(install);
  const [built, here] = [pythonVersionOf(member.foundAt), pythonVersionOf(`${site}/`)];
  if (!built || !here || built === here) return [];
  const { name } = moduleOfMember(machine, member);
  const stem = name.replace(/.*\./, '');
  const beside = machine.readFolder(dirname(member.foundAt));
  const isImportable = (file: string) =>
    file === `${stem}.py` ||
    (file.startsWith(`${stem}.`) &&
      file.endsWith('.so') &&
      pythonVersionOf(`${site}/${file}`) === here);
  if (beside.state !== 'present' || beside.value.some(isImportable)) return [];
  const owner = ownerOf(machine, member.path);
  const draft: OwnDraft = {
    cause: { kind: 'built-for-other-python', folder, file: member.path, built, here },
    severity: 'error',
    certainty: 'certain',
    message: `${consequence()}: ${top} was built for Python ${built}, and lies among the packages of Python ${here}`,
    symptom: `"No module named '${name}'".`,
    evidence: [`Python ${here} does not look for ${basename(member.foundAt)}`],
    ...(owner?.installer === 'pip'
      ? reinstallAdvice(machine, owner)
      : { fix: `Install or build ${top} with Python ${here}.`, commands: [] }),
    symbols: [],
    objects: [member.path],
  };
  const hasFittingPart = extensions().some(({ foundAt }) => pythonVersionOf(foundAt) === here);
  if (install.isImportedByPackage()) return [draft];
  return [hasFittingPart ? asUnreached(draft) : { ...draft, severity: 'warning' }];
}

/** It often works, so it is a note. conda's records still list the version that conda installed. */
function pipOverConda({ machine, condaPrefixes, sites }: Survey): OwnDraft[] {
  const wheels = sites.flatMap((site) => pipRecords(machine, site).packages);
  return condaPrefixes
    .flatMap((prefix) => condaRecords(machine, prefix).packages)
    .flatMap((conda): OwnDraft[] => {
      const { name, version, record, replaced, home } = conda;
      const wheel = wheels.find((each) => each.name === replaced && isWithin(home, each.home));
      if (!wheel) return [];
      return [
        {
          cause: { kind: 'pip-over-conda', name, record },
          severity: 'note',
          certainty: 'likely',
          message: `conda's packages may not fit ${name}: pip has put ${wheel.version} in the place of conda's ${version}`,
          symptom: `None, or an import error in a package that was built for conda's ${name}.`,
          evidence: [`${record} still records ${name} ${version}`],
          fix: `If one fails, uninstall ${wheel.name} with pip, and then install conda's again.`,
          commands: reinstallAdvice(machine, conda).commands,
          symbols: [],
          objects: [record, wheel.record],
        },
      ];
    });
}

export const pythonMismatch = {
  id: 'python-mismatch',
  side: 'host',
  subject: 'symbols',
  key: (cause) =>
    cause.kind === 'pip-over-conda'
      ? [cause.kind, cause.name, { group: cause.record }]
      : [cause.kind, { file: cause.folder }],
  explainedBy: ['file'],
  lens: noLens,
  probes: [NUMPY_HEADERS],
  check({ install, process }) {
    if (!install) return numpyInFailedRun(process);
    // A job's step may import an extension that is gone, which missing-library reports.
    const { kind, path } = install.member;
    if (kind !== 'extension' || isAbsent(process.machine, path)) return [];
    const forOtherPython = builtForOtherPython(install);
    const drafts = forOtherPython.length > 0 ? forOtherPython : numpyInInstall(install);
    return drafts.length > 0 ? [...drafts, ...install.unreadSources()] : [];
  },
  checkInstall: pipOverConda,
} as const satisfies Rule<PythonMismatchCause>;
