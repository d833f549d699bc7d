// The sentences that end an explanation when no finding accounts for the text.
import { counted } from '../../base/text.ts';
import type { Target } from '../../model/environment.ts';
import type { Recognised } from '../../rules/explain/recognise.ts';
import type { CheckSubject } from '../answers.ts';
import { sidesOf } from './places.ts';

export function withoutFiles({ matches, symptoms, isEmpty }: Recognised): string[] {
  if (isEmpty) {
    return [
      "The text is empty, so there is nothing to explain. A job's errors may be in another file, such as its `.err`.",
    ];
  }
  if (matches.length > 0 && matches.every(({ isWarning }) => isWarning)) {
    return ['A program goes on after these messages. If the job failed, they may not be why.'];
  }
  if (matches.length + symptoms.length > 0) return [];
  return [
    'Not recognised: this text holds no message of a loader, linker or GPU runtime that linkscope knows.',
  ];
}

function verdictOn({ matches, symptoms }: Recognised, suspects: number): string[] {
  if (suspects > 0) {
    const them = suspects > 1 ? 'They are only suspects' : 'It is only a suspect';
    return [
      `No finding is shown to be the cause. ${counted(suspects, 'finding')} could bring it about. ${them}.`,
    ];
  }
  if (matches.some(({ rule }) => rule)) {
    return ['These files, in this environment, do not show that failure.'];
  }
  if (symptoms.length > 0) return ['No finding about these files could bring it about.'];
  return matches.length > 0 ? ['No rule looks in files for the cause of that message.'] : [];
}

export function unaccounted(
  text: Recognised,
  {
    subject,
    target,
    suspects,
    observations,
  }: { subject: CheckSubject; target: Target; suspects: number; observations: string[] },
): string[] {
  const sides = sidesOf(text);
  const lacksGpu =
    sides.includes('device') && target.gpu === null && !text.symptoms.includes('on-cpu');
  const isRun = subject.kind === 'process' && subject.spec.source !== undefined;
  const isOfLinker = sides.length > 0 && sides.every((side) => side === 'link');
  const mayDiffer = sides.includes('host') || (text.symptoms.length > 0 && suspects === 0);
  return [
    ...withoutFiles(text),
    ...verdictOn(text, suspects),
    ...observations,
    ...(lacksGpu ? ['Name the GPU and driver that it ran on: a launch fails only on some.'] : []),
    ...(mayDiffer && subject.kind === 'job'
      ? ['Record that job, to see what it really loads.']
      : []),
    ...(mayDiffer && !isRun && subject.kind !== 'job'
      ? ['Give the environment of the job that failed, or record that job.']
      : []),
    ...(isOfLinker && subject.kind !== 'links'
      ? ['It is a message of the linker: give the build folder, or a log that has the link line.']
      : []),
  ];
}
