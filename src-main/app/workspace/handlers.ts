import { homedir } from 'node:os';
import type { Method, Replies, Request } from '../protocol/requests.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { checkTarget, imagesOf, kernelsOf, summaryOf } from '../../analysis/device/summary.ts';
import { diffProcesses } from '../../diff/diff.ts';
import { renderSvg } from '../../report/svg/svg.ts';
import { environmentFromVariables } from '../../model/loader-variables.ts';
import { parseSavedVariables } from '../../sources/saved-environment/saved-variables.ts';
import { contestedGroups, contestedOutcomes } from '../../report/views/contested-view.ts';
import { lensView, pageOf, selectOutcomes, symbolRow } from '../../report/views/lens-view.ts';
import { libraryView, nameOf } from '../../report/views/library-view.ts';
import { markdownReport } from '../../report/text/markdown-report.ts';
import { processView } from '../../report/views/process-view.ts';
import { traceView } from '../../report/views/trace-view.ts';
import { browse } from './browse.ts';
import type { Session } from './opened-files.ts';
import { warmNames } from './warm-names.ts';
import type { Workspace } from './workspace.ts';

type Handlers = {
  [M in Method]: (request: Request<M>, workspace: Workspace) => Replies[M] | Promise<Replies[M]>;
};

/** For a request that changes the workspace, and replies with what it has become. */
const changing =
  <R>(change: (request: R, workspace: Workspace) => void | Promise<void>) =>
  async (request: R, workspace: Workspace) => {
    await change(request, workspace);
    return workspace.view();
  };

const indexOf = ({ opened }: Session) => opened.site.index();

function binaryAt({ analyses: { machine }, opened }: Session, path: string) {
  opened.confinement?.check(machine, path);
  return machine.open(machine.require(path).path);
}

const HANDLERS: Handlers = {
  'workspace.get': (_, workspace) => workspace.view(),
  'workspace.open': changing(({ paths, add }, workspace) => workspace.open(paths, add)),
  'workspace.openExample': changing((_, workspace) => workspace.openExample()),
  'workspace.cancelScan': changing((_, { session }) => session.cancelScan()),
  'workspace.rebuildIndex': changing((_, { session }) => session.rebuildIndex()),
  'workspace.remember': changing((remembered, { session }) => {
    checkTarget(remembered.target);
    session.remember(remembered);
  }),
  'workspace.checkFiles': (_, { session }) => ({ stale: session.analyses.watcher.stale() }),
  'workspace.refresh': ({ spec }, { session }) => {
    const before = spec && attempt(() => session.analyses.of(spec));
    session.refresh();
    if (!spec || !before || before instanceof InputError) return null;
    return diffProcesses(before, session.analyses.of(spec));
  },
  'workspace.browse': ({ path }, { session, confinement }) => {
    const { site, roots } = session.opened;
    if (site.snapshot) return browse(site.newMachine(), path, roots, null);
    return browse(site.newMachine(), path, confinement?.roots ?? [homedir(), '/'], confinement);
  },
  'environment.parse': ({ text }) =>
    environmentFromVariables(parseSavedVariables(text, 'The pasted text')),

  'index.files': (request, { session }) => indexOf(session).files(request, session.indexed),
  'index.skipped': (request, { session }) => indexOf(session).skipped(request, session.indexed),
  'index.search': (request, { session }) => indexOf(session).search(request, session.indexed),
  'index.sharedNames': (request, { session }) =>
    indexOf(session).sharedNames(request, session.indexed),

  'process.load': ({ spec }, { session }) => {
    const { process, report } = session.analyses.of(spec);
    return processView(process, spec, report);
  },
  'process.library': ({ spec, object }, { session: { analyses } }) => {
    const process = analyses.process(spec);
    const library = process.objects[object];
    if (!library) throw new InputError(spec.program, `loads no library number ${object}`);
    return libraryView(process, library, analyses.catalog);
  },
  'process.lens': ({ spec, lens }, { session }) => lensView(session.analyses.process(spec), lens),
  'process.symbols': ({ spec, lens, pattern, ...page }, { session }) => {
    const process = session.analyses.process(spec);
    const outcomes = selectOutcomes(process, lens, pattern);
    void warmNames(process);
    return pageOf(outcomes, page, symbolRow);
  },
  'process.contested': ({ spec, lens }, { session }) =>
    contestedGroups(session.analyses.process(spec), lens),
  'process.contestedNames': ({ spec, lens, group, ...page }, { session }) => {
    const outcomes = contestedOutcomes(session.analyses.process(spec), lens).get(group) ?? [];
    return pageOf(outcomes, page, ({ name }) => nameOf(name));
  },
  'process.trace': ({ spec, symbol }, { session }) => {
    const { process, report } = session.analyses.of(spec);
    return traceView(process, spec, report, symbol);
  },
  'process.diff': ({ a, b }, { session: { analyses } }) =>
    diffProcesses(analyses.of(a), analyses.of(b)),
  'process.report': ({ spec }, { session }) => {
    const { process, report } = session.analyses.of(spec);
    return { markdown: markdownReport(process, spec, report) };
  },
  'process.svg': ({ spec, options: { lens, trace, toggledFolds } }, { session }) => {
    const { process, report } = session.analyses.of(spec);
    const svg = renderSvg({
      process: processView(process, spec, report),
      lens: lens === '' ? null : lensView(process, lens),
      trace: trace === null ? null : traceView(process, spec, report, trace),
      toggledFolds,
    });
    return { svg };
  },

  'device.file': ({ path, target }, { session }) => {
    checkTarget(target);
    const binary = binaryAt(session, path);
    return { ...summaryOf(binary, target), images: imagesOf(binary) };
  },
  'device.kernels': ({ path, image }, { session }) => kernelsOf(binaryAt(session, path), image),
  'device.holders': ({ kernel }, { session }) => indexOf(session).holders(kernel, session.indexed),
};

export function dispatch<M extends Method>(workspace: Workspace, method: M, request: Request<M>) {
  return HANDLERS[method](request, workspace);
}
