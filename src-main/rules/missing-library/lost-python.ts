// A venv that has lost its Python, the file that ties it to one, or all of its packages.
import { basename } from 'node:path';
import type { LostPython } from '../../analysis/install/lost-python.ts';
import { shellWord } from '../../base/text.ts';
import type { MissingLibraryCause } from '../../model/causes/missing-library.ts';
import type { Draft } from '../rule.ts';

function wordsFor(
  lost: Exclude<LostPython['lost'], 'packages'>,
  { link, target, version }: LostPython,
) {
  const gone = `the Python that it was made with is gone (${target})`;
  const attach = `Install that Python again, or attach the venv to another python${version}, which keeps its packages.`;
  switch (lost) {
    case 'program':
      return {
        problem: gone,
        symptom: `${link} does not start, or imports none of the venv's packages, and its scripts fail with it.`,
        reason: 'a venv has no Python of its own, only symlinks to the one that made it',
        repair: attach,
      };
    case 'standard-library':
      return {
        problem: gone,
        symptom: `${link} stops with "No module named 'encodings'", and so do the venv's scripts.`,
        reason: 'a venv has no standard library of its own, even if it was made with --copies',
        repair: `${attach} Deactivate it first.`,
      };
    case 'config':
      return {
        problem: `its ${basename(target)} is gone`,
        symptom: `${link} starts, and fails with "No module named" for each of the venv's packages.`,
        reason: `Python uses a venv's packages only if it finds ${target}`,
        repair: 'Deactivate the venv, and let venv write the file again, which keeps its packages.',
      };
  }
}

function lostPackagesDraft({ prefix, link, target }: LostPython): Draft<MissingLibraryCause> {
  return {
    cause: { kind: 'file-damaged', name: basename(link), file: link },
    severity: 'error',
    certainty: 'certain',
    message: `the venv ${basename(prefix)} will not work: its packages are gone (${target})`,
    symptom: `Each of the venv's packages fails with "No module named".`,
    evidence: link === target ? [] : [`${link} is a symlink to ${target}, which is not there`],
    fix: `Mount or restore ${target}, or make the venv again.`,
    commands: [],
    symbols: [],
    objects: [link],
  };
}

export function lostPythonDraft(lostPython: LostPython): Draft<MissingLibraryCause> {
  const { lost, prefix, link, version } = lostPython;
  if (lost === 'packages') return lostPackagesDraft(lostPython);
  const { problem, symptom, reason, repair } = wordsFor(lost, lostPython);
  const python = `python${version}`;
  const links = ['python', 'python3', python].map((name) => shellWord(`${prefix}/bin/${name}`));
  return {
    cause: { kind: 'python-lost', prefix },
    severity: 'error',
    certainty: 'certain',
    message: `the venv ${basename(prefix)} will not work: ${problem}`,
    symptom,
    evidence: [reason, `its packages were installed for Python ${version}`],
    fix: `${repair} Add --system-site-packages if it was made with that.`,
    // venv leaves symlinks that are already there. They are removed only once that Python is found.
    commands: [
      `${python} -V && rm -f ${links.join(' ')} && ${python} -m venv --upgrade --without-pip ${shellWord(prefix)}`,
    ],
    symbols: [],
    objects: [link],
  };
}
