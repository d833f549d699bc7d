import type { Finding } from '../../src-main/model/finding.ts';
import type { FileRow } from '../../src-main/model/index-rows.ts';
import type { ObjectNumber } from '../../src-main/report/data/process.ts';
import { inspection } from './inspection.svelte.ts';
import { layout } from './layout.svelte.ts';
import { NO_SEARCH, place, START, type Place, type Selection, type View } from './place.svelte.ts';
import { linkOrderTrial } from './trial.ts';

type History = 'push' | 'replace';

/** Moves on, keeping the lens and trace that a finding had only implied. */
export function move(changes: Partial<Place>, history: History = 'push'): void {
  const implied = inspection.process ? { lens: inspection.lensName, trace: inspection.traced } : {};
  place.go({ ...implied, ...changes }, history);
}

function inspect(changes: Partial<Place>, history: History = 'push'): void {
  // Arrow keys move through a list, which must not give way to the inspector at the first of them.
  if (history === 'push' || !layout.showsOnePane) layout.editEnvironment(false);
  move(changes, history);
}

export function select(kind: Selection['kind'], id: string, history: History = 'push'): void {
  inspect({ selection: { kind, id } }, history);
}

export function selectObject(number: ObjectNumber | null, history: History = 'push'): void {
  const object = number === null ? undefined : inspection.objects[number];
  if (object) select('library', object.path, history);
  else move({ selection: null }, history);
}

/** A file of the process is shown as its library; any other, as a file of the index. */
export function selectPath(path: string): void {
  select(inspection.objectAt(path) ? 'library' : 'file', path);
}

export function traceSymbol(name: string, history: History = 'push'): void {
  if (inspection.process) inspect({ selection: null, trace: name }, history);
  else select('name', name, history);
}

export function selectFinding(finding: Finding): void {
  inspect({
    search: NO_SEARCH,
    selection: { kind: 'finding', id: finding.id },
    lens: finding.lens ?? inspection.lensName,
    trace: null,
  });
}

export function stepFinding(step: 1 | -1): void {
  const { findings, finding } = inspection;
  const index = finding ? findings.indexOf(finding) + step : Math.min(step, 0);
  const next = findings.at(index % findings.length);
  if (next) selectFinding(next);
}

/** Lets go of one thing at a time: a library first, then the trace behind it. */
export function clearSelection(): void {
  const keepsTrace = place.now.selection !== null && !inspection.finding;
  move({ selection: null, trace: keepsTrace ? inspection.traced : null });
}

export function showOverview(): void {
  inspect({ selection: null, trace: null });
}

export function setLens(lens: string): void {
  move({ lens });
}

export function isLoadable({ kind }: FileRow): boolean {
  return kind === 'program' || kind === 'static-program' || kind === 'library';
}

export function openProgram(program: string | null): void {
  layout.editingEnvironment = false;
  layout.onlyPane = 'view';
  place.go({ ...START, program });
}

/** A load order made by hand: the first library stands as the program, and needs the others. */
export function openInOrder([program, ...linkOrder]: string[], trace: string | null = null): void {
  if (program === undefined) return;
  const trial = linkOrderTrial('A load order made by hand', linkOrder);
  place.go({ ...START, program, trial, trace, selection: null, lens: 'contested' });
}

export function showView(view: View): void {
  layout.onlyPane = 'view';
  place.go({ view });
}

export function compareWith(program: string): void {
  layout.onlyPane = 'view';
  place.go({ view: 'compare', compareWith: program });
}
