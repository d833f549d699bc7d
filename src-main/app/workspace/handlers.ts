import { homedir } from 'node:os';
import { checkTarget } from '../../analysis/device/summary.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { diffProcesses } from '../../diff/diff.ts';
import { environmentFromVariables } from '../../model/loader-variables.ts';
import { renderSvg } from '../../report/svg/svg.ts';
import { markdownReport } from '../../report/text/markdown-report.ts';
import { contestedGroups, contestedOutcomes } from '../../report/views/contested-view.ts';
import { lensView, pageOf, selectOutcomes, symbolRow } from '../../report/views/lens-view.ts';
import { libraryView, nameOf } from '../../report/views/library-view.ts';
import { processView } from '../../report/views/process-view.ts';
import { traceView } from '../../report/views/trace-view.ts';
import { parseSavedVariables } from '../../sources/saved-environment/saved-variables.ts';
import { checked } from '../answers.ts';
import type { Method, Request } from '../protocol/requests.ts';
import { browse } from './browse.ts';
import { DEVICE_HANDLERS } from './device-handlers.ts';
import type { Handlers, WorkspaceControls } from './handler.ts';
import type { OpenedFiles } from './opened-files.ts';
import { warmNames } from './warm-names.ts';

/** For a request that changes the workspace, and replies with what it has become. */
const changing =
  <R>(change: (request: R, workspace: WorkspaceControls) => void | Promise<void>) =>
  async (request: R, workspace: WorkspaceControls) => {
    await change(request, workspace);
    return workspace.view();
  };

const indexOf = ({ opened }: OpenedFiles) => opened.site.index();

const HANDLERS: Handlers = {
  'workspace.get': (_, workspace) => workspace.view(),
  'workspace.open': changing(({ paths, add }, workspace) => workspace.open(paths, add)),
  'workspace.openExample': changing((_, workspace) => workspace.openExample()),
  'workspace.cancelScan': changing((_, { files }) => files.cancelScan()),
  'workspace.rebuildIndex': changing((_, { files }) => files.rebuildIndex()),
  'workspace.remember': changing((remembered, { files }) => {
    checkTarget(remembered.target);
    files.remember(remembered);
  }),
  'workspace.checkFiles': (_, { files }) => ({ stale: files.watcher.stale() }),
  'workspace.refresh': ({ spec }, { files }) => {
    const before = spec && attempt(() => checked(files.session, spec));
    files.refresh();
    if (!spec || !before || before instanceof InputError) return null;
    return diffProcesses(before, checked(files.session, spec));
  },
  'workspace.browse': ({ path }, { files, confinement }) => {
    const { site, roots } = files.opened;
    if (site.snapshot) return browse(site.newMachine(), path, roots, null);
    return browse(site.newMachine(), path, confinement?.roots ?? [homedir(), '/'], confinement);
  },
  'environment.parse': ({ text }) =>
    environmentFromVariables(parseSavedVariables(text, 'The pasted text')),

  'index.files': (request, { files }) => indexOf(files).files(request, files.indexed),
  'index.skipped': (request, { files }) => indexOf(files).skipped(request, files.indexed),
  'index.search': (request, { files }) => indexOf(files).search(request, files.indexed),
  'index.sharedNames': (request, { files }) => indexOf(files).sharedNames(request, files.indexed),

  'process.load': ({ spec }, { files }) => {
    const { process, report } = checked(files.session, spec);
    return processView(process, spec, report);
  },
  'process.library': ({ spec, object }, { files: { session } }) => {
    const process = session.process(spec);
    const library = process.objects[object];
    if (!library) throw new InputError(spec.program, `loads no library number ${object}`);
    return libraryView(process, library, session.catalog);
  },
  'process.lens': ({ spec, lens }, { files }) => lensView(files.session.process(spec), lens),
  'process.symbols': ({ spec, lens, pattern, ...page }, { files }) => {
    const process = files.session.process(spec);
    const outcomes = selectOutcomes(process, lens, pattern);
    void warmNames(process);
    return pageOf(outcomes, page, symbolRow);
  },
  'process.contested': ({ spec, lens }, { files }) =>
    contestedGroups(files.session.process(spec), lens),
  'process.contestedNames': ({ spec, lens, group, ...page }, { files }) => {
    const outcomes = contestedOutcomes(files.session.process(spec), lens).get(group) ?? [];
    return pageOf(outcomes, page, ({ name }) => nameOf(name));
  },
  'process.trace': ({ spec, symbol }, { files }) => {
    const { process, report } = checked(files.session, spec);
    return traceView(process, spec, report, symbol);
  },
  'process.diff': ({ a, b }, { files: { session } }) =>
    diffProcesses(checked(session, a), checked(session, b)),
  'process.report': ({ spec }, { files }) => {
    const { process, report } = checked(files.session, spec);
    return { markdown: markdownReport(process, spec, report) };
  },
  'process.svg': ({ spec, options: { lens, trace, toggledFolds } }, { files }) => {
    const { process, report } = checked(files.session, spec);
    const svg = renderSvg({
      process: processView(process, spec, report),
      lens: lens === '' ? null : lensView(process, lens),
      trace: trace === null ? null : traceView(process, spec, report, trace),
      toggledFolds,
    });
    return { svg };
  },

  ...DEVICE_HANDLERS,
};

export function dispatch<M extends Method>(
  workspace: WorkspaceControls,
  method: M,
  request: Request<M>,
) {
  return HANDLERS[method](request, workspace);
}
