import { pathsOf } from '../../analysis/objects.ts';
import { groupBy } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { machineName } from '../../formats/elf/constants.ts';
import type { Target } from '../../model/environment.ts';
import type { InstallMap } from '../../report/data/map.ts';
import { renderMapSvg } from '../../report/svg/svg.ts';
import { installMap } from '../../report/views/map-view.ts';
import type { Method } from '../protocol/requests.ts';
import type { Handlers } from './handler.ts';
import { wholeCheck } from './install-handlers.ts';
import type { OpenedFiles } from './opened-files.ts';

type IndexMethod = Exclude<Extract<Method, `index.${string}`>, 'index.sdks'>;

const indexOf = ({ opened }: OpenedFiles) => opened.site.index();

/** How long a request for the map waits for the first look, and so how often the map grows. */
const GROWTH_MS = 250;

async function mapOf(files: OpenedFiles, target: Target): Promise<InstallMap> {
  const { firstLook } = files;
  if (!files.isIndexed) await firstLook.advance(GROWTH_MS);
  const { session, opened, indexed } = files;
  const stored = indexOf(files).sizedFiles(indexed);
  const found = files.isIndexed ? stored : firstLook.over(stored);
  return installMap(session.machine, opened.roots, found, target);
}

export const INDEX_HANDLERS: Handlers<IndexMethod> = {
  'index.files': (request, { files }) => indexOf(files).files(request, files.indexed),
  async 'index.map'({ target }, { files }) {
    const map = await mapOf(files, target);
    return { ...map, isGrowing: !files.isIndexed && !files.firstLook.isDone };
  },
  'index.definers': ({ pattern }, { files }) => indexOf(files).definers(pattern, files.indexed),
  async 'index.svg'({ options, ...setting }, { files }) {
    const { colouring, about } = options;
    const paths: Partial<Record<typeof colouring, () => string[]>> = {
      defines: () => indexOf(files).definers(about, files.indexed).paths,
      loads: () => pathsOf(files.session.process({ program: about, ...setting }).objects),
    };
    const scene = {
      ...options,
      map: await mapOf(files, setting.target),
      report: await wholeCheck(files, setting),
      marked: about === '' ? [] : (paths[colouring]?.() ?? []),
      isPartial: files.view().scan.state !== 'idle',
    };
    return { svg: renderMapSvg(scene) };
  },
  'index.skipped': (request, { files }) => indexOf(files).skipped(request, files.indexed),
  'index.search': (request, { files }) => {
    const { confinement, site } = files.opened;
    const machine = site.newMachine();
    const mayShow = ({ path, kind }: { path: string; kind: string | null }) =>
      kind !== 'archive' || !confinement?.hasMemberOutside(machine, path);
    return indexOf(files).search({ ...request, mayShow }, files.indexed);
  },
  'index.unseen': (_, { files }) => indexOf(files).unseen(files.indexed),
  'index.sharedNames': (request, { files }) => indexOf(files).sharedNames(request, files.indexed),
  'index.namesSharedBy': (request, { files }) =>
    indexOf(files).namesSharedBy(request, files.indexed),
  'index.byArchitecture': ({ paths }, { files: { opened } }) => {
    const machine = opened.site.newMachine();
    const architectureOf = (path: string) => {
      opened.confinement?.check(machine, path);
      return machineName(machine.open(machine.require(path).path).elf.header);
    };
    const readable = paths.filter(
      (path) => !(attempt(() => architectureOf(path)) instanceof InputError),
    );
    return [...groupBy(readable, architectureOf)]
      .map(([architecture, paths]) => ({ architecture, paths }))
      .sort((a, b) => b.paths.length - a.paths.length);
  },
};
