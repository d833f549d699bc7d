import { counted, listed } from '../../base/text.ts';
import {
  BOUND_KINDS,
  BOUND_NAMES,
  NO_BOUND,
  expectedLibraries,
  gpuSentence,
  type BoundKind,
  type Requirements,
} from '../../model/requirements.ts';
import { columns } from './columns.ts';
import { incompleteLines, skippedLines } from './incomplete.ts';

function boundRows(kind: BoundKind, { bounds }: Requirements): string[][] {
  const bound = bounds[kind];
  if (!bound) return kind === 'cxxabi' ? [] : [[BOUND_NAMES[kind], '-', NO_BOUND[kind]]];
  const { value, files, reason, metBy } = bound;
  const others = files.length > 1 ? `, and ${counted(files.length - 1, 'more file')}` : '';
  return [
    [BOUND_NAMES[kind], value, `${files[0]}${others}`],
    ['', '', `by ${reason}`],
    ...(metBy ? [['', '', `met by ${metBy}`]] : []),
  ];
}

export function requirementLines(requirements: Requirements): string[] {
  const { gpus, architectures, files, skipped } = requirements;
  const gpuRows = gpus.map((each) => [each.gpu, each.label, gpuSentence(each)]);
  return [
    ...columns([
      ['NEEDS', 'AT LEAST', 'SET BY'],
      ...BOUND_KINDS.flatMap((kind) => boundRows(kind, requirements)),
    ]),
    ...(gpus.length > 0 ? ['', ...columns([['GPU', 'KERNELS', 'WHY'], ...gpuRows])] : []),
    '',
    ...expectedLibraries(requirements).map(({ label, names }) => `${label}: ${names.join(' ')}`),
    ...skippedLines('Not read', skipped),
    ...incompleteLines(requirements),
    `Read ${counted(files.length, 'file')}, built for ${listed(architectures)}.`,
  ];
}
