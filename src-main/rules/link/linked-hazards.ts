// Binding hazards that show in a link's objects and archives, but not in the linked output.
import { basename } from 'node:path';
import { distinct, groupBy } from '../../base/collections.ts';
import { blacsFor, mklLayerOf } from '../../facts/mkl.ts';
import { OPEN_MPI_WORLD } from '../../facts/runtimes.ts';
import { Binary } from '../../formats/binary.ts';
import { LONGEST_STUB, stubsOnlyCall } from '../../formats/code/exit-stubs.ts';
import { STT } from '../../formats/elf/constants.ts';
import {
  pathOf,
  type Link,
  type LinkSymbol,
  type LinkedObject,
  type Mention,
} from '../../model/link.ts';
import { mayHoldStubs, stubDrafts, type StubCall } from '../interposed-symbol/device-stubs.ts';
import { interposedSymbol } from '../interposed-symbol/rule.ts';
import {
  byRemedy,
  describeMisfits,
  misfitsAmong,
  variantBeside,
  type Misfit,
  type UsedLayer,
} from '../mixed-runtimes/mkl-misfits.ts';
import { mixedRuntimes } from '../mixed-runtimes/rule.ts';
import { stated } from '../shared/weighing.ts';
import { replaced, spelled } from './edits.ts';
import { lineFix } from './wording.ts';

const partyOf = ({ name, input }: LinkedObject) => ({ name, path: input.path });

const usersOf = (link: Link, symbol: LinkSymbol) => [...(link.uses.get(symbol)?.objects ?? [])];

function isDeviceStub({ file: { file }, entry }: Mention): boolean {
  if (file.kind !== 'object' || !file.table || entry.weak || !file.named('exit')) return false;
  const { table, elf } = file;
  const [section, size] = [file.sectionOf(entry.index), table.size(entry.index)];
  if (!section || table.type(entry.index) !== STT.FUNC || size > LONGEST_STUB || !mayHoldStubs(elf))
    return false;
  const { buffer } = elf.read(section.offset + table.value(entry.index), size, 'code');
  return stubsOnlyCall({ address: 0, buffer }) !== null;
}

function stubCallsOf(link: Link, symbol: LinkSymbol): StubCall[] {
  const { name, definition } = symbol;
  if (definition?.file.kind !== 'object' || !link.uses.has(symbol) || !isDeviceStub(definition))
    return [];
  const rival = link.inputs.find(
    ({ content }) => content.kind === 'shared' && content.definition(name),
  );
  if (!rival) return [];
  const callers = usersOf(link, symbol).map(partyOf);
  return [
    {
      name,
      holder: partyOf(definition.file),
      rival: { name: basename(rival.foundAt), path: rival.path },
      callers,
    },
  ];
}

/** The archives of MKL that the link takes members from. */
function staticLayers(link: Link): (UsedLayer & { piece: number | null })[] {
  const inputs = distinct(link.objects.map(({ input }) => input));
  return inputs.flatMap((input) => {
    const layer = mklLayerOf(input.foundAt);
    if (!layer) return [];
    const calls = [...link.uses.keys()]
      .filter(({ definition }) => definition?.file.input === input)
      .flatMap((symbol) => usersOf(link, symbol).map((user) => ({ user, name: symbol.name })))
      .filter(({ user }) => user.input !== input);
    const callers = [...groupBy(calls, ({ user }) => user)].map(([user, own]) => ({
      ...partyOf(user),
      binary: new Binary(user.file.elf.source),
      symbols: own.map(({ name }) => name),
    }));
    return {
      file: { name: basename(input.foundAt), path: input.path },
      layer,
      callers,
      piece: input.piece,
    };
  });
}

/** The layer for Open MPI does not link with any other, so only the reverse goes unnoticed. */
function blacsMisfits(link: Link, used: UsedLayer): Misfit[] {
  const wanted = blacsFor(used.layer.name, true);
  const mpi = link.needs.find(({ file }) => file.definition(OPEN_MPI_WORLD));
  if (!mpi || wanted === used.layer.name) return [];
  return [
    {
      used,
      wanted,
      party: { name: mpi.name, path: pathOf(mpi) },
      symbols: [],
      severity: 'error',
      consequence: 'The program will crash in MPI',
      message: `${used.file.name} is for another MPI, and ${mpi.name} is Open MPI`,
      symptom: 'A segmentation fault in the first call of BLACS or ScaLAPACK.',
      evidence: "it passes integers for MPI's handles, which in Open MPI are pointers",
    },
  ];
}

function wrongStaticLayers(link: Link) {
  const layers = staticLayers(link);
  const all = [...misfitsAmong(layers), ...layers.flatMap((used) => blacsMisfits(link, used))];
  return byRemedy(all).map((misfits) => {
    const { used, wanted } = misfits.reduce((first) => first);
    function fixes() {
      const piece = layers.find((each) => each === used)?.piece ?? null;
      const beside = variantBeside(link.machine, used, wanted);
      if (piece === null || !beside) return [];
      const steps = [`link ${basename(beside)} in place of ${used.file.name}`];
      return [lineFix(link, { words: replaced(link, piece, [spelled(link, beside)]), steps })];
    }
    return stated({ ...describeMisfits(link.machine, misfits), fixes });
  });
}

export function linkedHazards(link: Link) {
  const stubCalls = [...link.uses.keys()].flatMap((symbol) => stubCallsOf(link, symbol));
  return [
    { rule: interposedSymbol, drafts: stubDrafts(stubCalls, stated) },
    { rule: mixedRuntimes, drafts: wrongStaticLayers(link) },
  ];
}
