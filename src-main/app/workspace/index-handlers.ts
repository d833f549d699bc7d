import { groupBy } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { machineName } from '../../formats/elf/constants.ts';
import type { Method } from '../protocol/requests.ts';
import type { Handlers } from './handler.ts';
import type { OpenedFiles } from './opened-files.ts';

type IndexMethod = Exclude<Extract<Method, `index.${string}`>, 'index.sdks'>;

const indexOf = ({ opened }: OpenedFiles) => opened.site.index();

export const INDEX_HANDLERS: Handlers<IndexMethod> = {
  'index.files': (request, { files }) => indexOf(files).files(request, files.indexed),
  'index.skipped': (request, { files }) => indexOf(files).skipped(request, files.indexed),
  'index.search': (request, { files }) => {
    const { confinement, site } = files.opened;
    const machine = site.newMachine();
    const mayShow = ({ path, kind }: { path: string; kind: string | null }) =>
      kind !== 'archive' || !confinement?.hasMemberOutside(machine, path);
    return indexOf(files).search({ ...request, mayShow }, files.indexed);
  },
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
