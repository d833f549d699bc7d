// A venv that was renamed, or is mounted at another path than it was made at.
import { basename } from 'node:path';
import type { MovedVenv } from '../../analysis/install/moved-venv.ts';
import { listed } from '../../base/text.ts';
import type { MissingLibraryCause } from '../../model/causes/missing-library.ts';
import type { Draft } from '../rule.ts';

export function movedVenvDraft({ prefix, madeAt, scripts }: MovedVenv): Draft<MissingLibraryCause> {
  const names = scripts.map((script) => basename(script));
  return {
    cause: { kind: 'venv-away', prefix, madeAt },
    severity: 'error',
    certainty: 'certain',
    message: `${listed(names, 3)} will not start: the venv ${basename(prefix)} was made at ${madeAt}, which is not there`,
    symptom:
      'The shell says "bad interpreter" or "required file not found". After `activate`, `python` is whichever comes next on PATH.',
    evidence: [`each of these scripts starts ${madeAt}/bin/python, and a venv cannot be moved`],
    fix: `Move it back or mount it there, or make it again where it is now. Until then, ${prefix}/bin/python works by its path.`,
    commands: [],
    symbols: [],
    objects: scripts,
  };
}
