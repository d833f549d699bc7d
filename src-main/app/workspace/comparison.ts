import { diffProcesses } from '../../diff/diff.ts';
import type { DiffReport } from '../../model/change.ts';
import type { ProcessSpec } from '../../model/environment.ts';
import { isRecording } from '../../sources/run/recognise.ts';
import type { Comparison } from '../protocol/comparison.ts';
import type { OpenedFiles } from './opened-files.ts';
import { requireTyped } from './typed-path.ts';

function otherSide(
  files: OpenedFiles,
  spec: ProcessSpec,
  { other, under }: Comparison,
): ProcessSpec {
  const { session, opened } = files;
  const { target } = spec;
  const environment = { ...opened.settings.current().environment, linkOrder: [], ...under };
  if (other === spec.program) return { ...spec, environment };
  const path = requireTyped(files, other);
  if (opened.site.snapshot || opened.site.packed || !isRecording(path))
    return { program: path, environment, target };
  const source = { kind: 'recording', path } as const;
  const run = session.run(source);
  return { program: run.program, environment: run.environment, target, source };
}

/** The other side is A, and `spec` is B. */
export function compare(files: OpenedFiles, spec: ProcessSpec, comparison: Comparison): DiffReport {
  const { session } = files;
  return diffProcesses(session.checked(otherSide(files, spec, comparison)), session.checked(spec));
}
