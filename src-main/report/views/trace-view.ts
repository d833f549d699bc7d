import { kernelHolder, readableKernel } from '../../analysis/device/summary.ts';
import { namesOf } from '../../analysis/objects.ts';
import { standingsOf } from '../../analysis/standings.ts';
import { isDefinition } from '../../analysis/symbol-outcomes.ts';
import { selfBoundUsers, splitSymbols } from '../../analysis/variables/copies.ts';
import { distinct } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { counted, listed } from '../../base/text.ts';
import { STB, STT } from '../../formats/elf/constants.ts';
import type { DynamicSymbols } from '../../formats/elf/dynamic-symbols.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import { readableName } from '../../formats/names/readable.ts';
import type { KernelHolder } from '../../model/device.ts';
import type { ProcessSpec } from '../../model/environment.ts';
import type { CheckReport } from '../../model/finding.ts';
import type { LoadedObject, Process } from '../../model/process.ts';
import type { TraceGroup, TraceView } from '../data/process.ts';
import { loaderCommand, traceCommand } from '../text/environment-text.ts';
import { traceGroups } from './trace-groups.ts';
import { definesPrivately } from './trace-steps.ts';

/** Past this, an exported host function is not worth expanding every image of its file for. */
const LARGEST_FILE_SEARCHED_FOR_STUBS = 32 << 20;

const BINDINGS = new Map<number, string>([
  [STB.WEAK, 'weak '],
  [STB.GNU_UNIQUE, 'unique '],
]);
const TYPES = new Map<number, string>([
  [STT.FUNC, 'function'],
  [STT.GNU_IFUNC, 'indirect function'],
  [STT.OBJECT, 'variable'],
  [STT.TLS, 'thread-local variable'],
]);

function describe({ table, versions }: DynamicSymbols, index: number): string {
  const type = table.type(index);
  const version = versions.of(index)?.name;
  return [
    `${BINDINGS.get(table.binding(index)) ?? ''}${TYPES.get(type) ?? 'symbol'}`,
    ...(type === STT.OBJECT || type === STT.TLS ? [counted(table.size(index), 'byte')] : []),
    ...(version ? [`${versions.isHidden(index) ? 'old ' : ''}version ${version}`] : []),
  ].join(', ');
}

function definitionIn(object: LoadedObject, name: string): string | null {
  const { symbols } = object;
  const exported = (symbols?.named(hashedName(name)) ?? []).flatMap((index) =>
    symbols && isDefinition(symbols, index) ? describe(symbols, index) : [],
  );
  if (exported.length > 0) return exported.join('; ');
  return definesPrivately(object, name) ? 'not exported' : null;
}

function kernelHolders(process: Process, name: string, definers: LoadedObject[], isUsed: boolean) {
  const mayHold = (object: LoadedObject) =>
    !isUsed ||
    (definers.includes(object) && object.binary.source.size < LARGEST_FILE_SEARCHED_FOR_STUBS);
  return process.objects.filter(mayHold).flatMap(({ binary }): KernelHolder | [] => {
    const holder = attempt(() => kernelHolder(binary, name));
    return holder instanceof InputError ? [] : (holder ?? []);
  });
}

/** Null where the groups' own sentences are the conclusion. */
function conclusionOf(
  process: Process,
  name: string,
  found: { groups: TraceGroup[]; definers: LoadedObject[]; kernels: KernelHolder[] },
): string | null {
  const { groups, definers, kernels } = found;
  const winners = distinct(groups.flatMap(({ winner }) => process.objects[winner ?? -1] ?? []));
  if (splitSymbols(process).has(name)) {
    return `This variable has ${winners.length} copies, in ${namesOf(winners)}. What is stored in one is not seen in another.`;
  }
  if (groups.length === 1) return null;
  if (groups.length > 1) {
    const isUnresolved = groups.some(({ winner }) => winner === null);
    if (winners.length === 1 && !isUnresolved)
      return `Every reference ends up in ${namesOf(winners)}.`;
    return null;
  }
  if (kernels.length > 0) {
    const architectures = distinct(kernels.flatMap((holder) => holder.architectures));
    return `This is a kernel, held by ${counted(kernels.length, 'file')} for ${listed(architectures, 6)}.`;
  }
  if (definers.length > 0) {
    return `No lookup from the program can reach the definition in ${namesOf(definers)}.`;
  }
  if (!process.modelled) return 'How this program binds is not modelled.';
  const missing = distinct(process.missing.map((each) => each.name));
  return missing.length > 0
    ? `Nothing that is loaded defines it or refers to it. It may be in ${listed(missing)}, which could not be loaded or seen.`
    : 'Nothing in this process defines it or refers to it.';
}

export function traceView(
  process: Process,
  spec: ProcessSpec,
  report: CheckReport,
  name: string,
): TraceView {
  const hashed = hashedName(name);
  const bindings = process.objects.flatMap((object) => object.bindings.named(hashed));
  const selfBound = selfBoundUsers(process, name);
  const standingOf = standingsOf(process, name, bindings, selfBound);
  const groups = traceGroups(process, name, { bindings, selfBound, standingOf });
  const definitions = process.objects.flatMap((object) => {
    const description = definitionIn(object, name);
    return description === null ? [] : { object, description };
  });
  const definers = definitions.map(({ object }) => object);
  const kernels = kernelHolders(process, name, definers, groups.length > 0);
  const conclusion = conclusionOf(process, name, { groups, definers, kernels });
  return {
    name,
    readable: kernels.length > 0 ? readableKernel(name) : readableName(name),
    definitions: definitions.map(({ object, description }) => ({
      object: object.number,
      description,
      wins: groups.some(({ winner }) => winner === object.number),
      standing: standingOf(object),
    })),
    groups,
    kernels,
    conclusion: conclusion ?? groups.map(({ sentence }) => sentence).join(' '),
    conclusionRepeatsGroups: conclusion === null,
    fix: report.findings.find(({ symbols }) => symbols.includes(name))?.fix || null,
    command: traceCommand(process.machine, spec, name, process.run),
    loaderCheck: loaderCommand(spec, name, process),
  };
}

export function isEmptyTrace({ groups, definitions, kernels }: TraceView): boolean {
  return groups.length + definitions.length + kernels.length === 0;
}
