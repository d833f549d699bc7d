// The differences between the model of ld.so and a real run. Either the files have changed since
// the run, or that loader does something that the model does not know.
import { basename } from 'node:path';
import { cached, distinct, groupBy } from '../../base/collections.ts';
import { counted } from '../../base/text.ts';
import { isUnloaded, type Process } from '../../model/process.ts';
import type { ObservedCall, ObservedProcess } from '../../model/recording.ts';
import type { Disagreement } from '../../model/run.ts';
import { isDenied, pathHere } from './replay.ts';

function fateOf(process: Process, path: string): string {
  if (isDenied(process, path)) return ', which you may not read';
  const { kind } = process.machine.locate(path);
  return kind === 'file' || kind === 'unseen' ? '' : ', which is no longer there';
}

function otherFiles(process: Process): Disagreement[] {
  const { machine, environment, missing } = process;
  // A file that is cut short stops the search too, but the real loader names it before it dies.
  const damaged = missing.flatMap(({ culprit }) => (culprit ? machine.locate(culprit).path : []));
  const corrections = (environment.corrections ?? []).filter(
    ({ predicted, observed }) => predicted !== null || !damaged.includes(observed ?? ''),
  );
  return corrections.map(({ name, predicted, observed }) => {
    const real = observed
      ? `the real loader took ${observed}${fateOf(process, observed)}`
      : 'the real loader found none';
    const model = predicted ? `the files now lead to ${predicted}` : 'a search now finds none';
    return { name, predicted, observed, sentence: `For ${name}, ${real}, but ${model}.` };
  });
}

function otherOutcomes({ dlopens }: Process, calls: ObservedCall[]): Disagreement[] {
  return dlopens.flatMap(({ request: { name }, root, error }, at) => {
    const didLoad = (calls[at]?.outcome ?? 'loaded') === 'loaded';
    if (didLoad === (error === null)) return [];
    const path = root?.path ?? null;
    const sentence = didLoad
      ? `The dlopen of ${name} worked in the run, but is predicted to fail: ${error}.`
      : `The dlopen of ${name} is predicted to work, but failed in the run: ${calls[at]?.error ?? 'the log gives no reason'}.`;
    return { name, predicted: didLoad ? null : path, observed: didLoad ? path : null, sentence };
  });
}

function otherMembers(process: Process, observed: ObservedProcess): Disagreement[] {
  const { machine, objects, environment } = process;
  const found = observed.files.filter((file) => file.found);
  const seen = distinct(found.flatMap(({ path }) => (path ? pathHere(machine, path) : [])));
  // A log may give no path, or with `libs` alone no sign at all, for a file with no constructor.
  const unplaced = new Set(observed.files.flatMap(({ path, name }) => (path ? [] : name)));
  const predicted = new Set(objects.map(({ path }) => path));
  const explained = new Set(environment.corrections?.map(({ observed }) => observed));

  const unpredicted = seen.filter(
    (path) => !predicted.has(path) && !explained.has(path) && !isDenied(process, path),
  );
  const isSeen = new Set(seen);
  const unseen = objects.filter(
    (object) =>
      observed.started &&
      ['needed', 'filter', 'dlopen'].includes(object.role) &&
      !(isSeen.has(object.path) || unplaced.has(object.name) || isUnloaded(object)),
  );
  return [
    ...unpredicted.map((path) => ({
      name: basename(path),
      predicted: null,
      observed: path,
      sentence: `The run loaded ${path}, but no file asks for it now, so it is left out.`,
    })),
    ...unseen.map(({ name, path }) => ({
      name,
      predicted: path,
      observed: null,
      sentence: `${path} is predicted to be loaded, but the run did not load it.`,
    })),
    ...(observed.shows.order ? otherOrder(process, seen) : []),
  ];
}

/** Only the first difference: all that follows it is shifted too. */
function otherOrder({ objects }: Process, seen: string[]): Disagreement[] {
  // ld.so maps a filter's target after the filter and itself first, but searches in another order.
  const plain = objects.filter(({ role }) => !['filter', 'interpreter', 'program'].includes(role));
  const kept = plain.filter((object) => !isUnloaded(object)).map(({ path }) => path);
  const retried = new Set(plain.filter(isUnloaded).map(({ path }) => path));
  const shared = new Set(kept.filter((path) => seen.includes(path) && !retried.has(path)));
  const [ours, theirs] = [kept, seen].map((paths) =>
    distinct(paths).filter((path) => shared.has(path)),
  );
  const at = ours?.findIndex((path, index) => path !== theirs?.[index]) ?? -1;
  const [predicted, observed] = [ours?.[at], theirs?.[at]];
  if (!predicted || !observed) return [];
  const sentence = `The run loaded ${observed} before ${predicted}, but the other order is predicted.`;
  return [{ name: basename(observed), predicted, observed, sentence }];
}

/** The log does not tell a relocation from a dlsym, so one binding that agrees is enough. */
function otherWinners({ machine, objects }: Process, observed: ObservedProcess): Disagreement[] {
  const logged = groupBy(observed.bindings, ({ from }) => pathHere(machine, from));
  const differing = new Map<string, Disagreement & { symbols: Set<string> }>();
  for (const object of objects.filter((each) => logged.has(each.path) && !isUnloaded(each))) {
    const winners = new Map<string, string[]>();
    for (const { to, symbols } of logged.get(object.path) ?? []) {
      const winner = pathHere(machine, to);
      for (const symbol of symbols) cached(winners, symbol, (): string[] => []).push(winner);
    }
    for (const [name, bindings] of groupBy(object.bindings, ({ reference }) => reference.name)) {
      const [real] = winners.get(name) ?? [];
      if (!real || bindings.some(({ to }) => to && winners.get(name)?.includes(to.path))) continue;
      const predicted = bindings[0]?.to?.path ?? null;
      const sentence = `In the run, ${object.name}'s ${name} bound to ${real}, but ${predicted ?? 'no definition'} is predicted`;
      const first = () => ({
        name,
        predicted,
        observed: real,
        sentence,
        symbols: new Set<string>(),
      });
      cached(differing, `${predicted}\0${real}`, first).symbols.add(name);
    }
  }
  return [...differing.values()].map(({ symbols, sentence, ...rest }) => {
    const more = symbols.size > 1 ? `; so too for ${counted(symbols.size - 1, 'more symbol')}` : '';
    return { ...rest, sentence: `${sentence}${more}.` };
  });
}

/** `calls` are those that `process` replays. */
export function disagreementsOf(
  process: Process,
  observed: ObservedProcess,
  calls: ObservedCall[],
): Disagreement[] {
  if (!process.modelled) return [];
  return [
    ...otherFiles(process),
    ...otherOutcomes(process, calls),
    ...otherMembers(process, observed),
    ...otherWinners(process, observed),
  ];
}
