// Checks everything under some paths. Each file is loaded as it is in real use, and the processes
// share one machine, so no file is read twice.
import { unseenRecords } from '../../analysis/install/absences.ts';
import {
  inLoadingOrder,
  loadMember,
  skippedLoad,
  specOfLoad,
  type Load,
} from '../../analysis/install/loads.ts';
import { lostEditables } from '../../analysis/install/lost-editables.ts';
import {
  NOTHING_THERE,
  leftOutOf,
  nothingIn,
  surveyInstall,
  type Survey,
} from '../../analysis/install/survey.ts';
import { exportsName, liveObjects } from '../../analysis/objects.ts';
import { summaryOfPackage } from '../../analysis/packages/contents.ts';
import { distinct, groupBy } from '../../base/collections.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { counted, listed } from '../../base/text.ts';
import { incompleteness } from '../../base/unseen.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import { isWithin, type Machine } from '../../machine/machine.ts';
import { unseenAmongSkipped } from '../../machine/skipped.ts';
import type { Skipped } from '../../machine/walk.ts';
import type { Catalog } from '../../model/catalog.ts';
import type { Environment, Target } from '../../model/environment.ts';
import {
  MEMBER_NOUNS,
  type InstallReport,
  type Member,
  type MemberKind,
  type Steps,
} from '../../model/install.ts';
import type { SiteModules } from '../../sources/modules/site-modules.ts';
import { UNKNOWABLE } from '../check.ts';
import { checkProcesses, type MergedReport, type SubjectProcess } from '../check-processes.ts';
import { judgePackages } from '../package-promise/judge.ts';
import { packagePromise } from '../package-promise/rule.ts';
import { RULES } from '../registry.ts';
import { installContext } from './context.ts';

export interface InstallInput {
  machine: Machine;
  environment: Environment;
  target: Target;
  catalog: Catalog;
  modules?: SiteModules;
}

/** Hints name the install's own files first. They need no scan, and are most likely the right ones. */
function withOwnFiles(catalog: Catalog, { machine, members, files }: Survey): Catalog {
  const definersOf = (symbol: string) => {
    const name = hashedName(symbol);
    const defines = ({ path }: Member) =>
      attempt(() => exportsName(machine.open(path).elf.dynamicSymbols, name)) === true;
    return members.filter((each) => each.kind === 'library' && defines(each));
  };
  return {
    definersOf: (symbol) =>
      distinct([...definersOf(symbol).map(({ path }) => path), ...catalog.definersOf(symbol)]),
    filesNamed: (name) => distinct([...(files.get(name) ?? []), ...catalog.filesNamed(name)]),
  };
}

/** Makes the processes of an install, and keeps count of what they cover. */
class InstallLoader {
  readonly #input: InstallInput;
  readonly #survey: Survey;
  /** The files that no process has loaded yet. */
  readonly #pending: Set<string>;
  readonly #checked: Member[] = [];
  readonly #skipped: Skipped[];
  readonly #unmodelled: string[] = [];
  readonly #notices = new Set<string>();

  constructor(input: InstallInput, survey: Survey) {
    this.#input = { ...input, catalog: withOwnFiles(input.catalog, survey) };
    this.#survey = survey;
    this.#pending = new Set(survey.members.map(({ path }) => path));
    this.#skipped = leftOutOf(survey);
  }

  /** Null if an earlier process has loaded the file, or it cannot be loaded at all. */
  processOf(member: Member): SubjectProcess | null {
    const { environment, target, catalog } = this.#input;
    const isShared = member.kind === 'library' || member.kind === 'plug-in';
    if (isShared && !this.#pending.has(member.path)) {
      this.#checked.push(member);
      return null;
    }
    const load = loadMember(this.#survey, member, environment);
    if (load instanceof InputError) {
      const reason = load.path === member.path ? load.reason : load.message;
      this.#skipped.push({ ...skippedLoad(member, load), reason });
      return null;
    }
    this.#checked.push(member);
    const { process, assumptions } = load;
    if (!process.modelled) this.#unmodelled.push(member.path);
    const starts = process.modelled && !process.missing.some(({ role }) => role === 'interpreter');
    for (const notice of [...assumptions, ...(starts ? process.notices : [])]) {
      this.#notices.add(notice);
    }
    const install = installContext(this.#survey, load, environment, this.#takePending(load));
    // If a file is checked with a module loaded, its fixes may use module commands too.
    const modules = process.environment.modules?.commands?.length ? this.#input.modules : undefined;
    return {
      input: { process, target, catalog, install, modules },
      origin: { file: member.path, spec: specOfLoad(load, target) },
    };
  }

  report(merged: MergedReport): InstallReport {
    // A package with nothing compiled in it, or for another processor, has still been checked against its tag.
    const { machine } = this.#survey;
    const packages = machine.tree.packages?.map((each) => summaryOfPackage(machine, each));
    if (this.#checked.length === 0 && merged.findings.length === 0 && !packages)
      throw nothingIn(this.#survey, this.#skipped);
    const isCovered = (top: string) =>
      [
        ...this.#checked.map(({ foundAt }) => foundAt),
        ...this.#survey.damaged.map(({ foundAt }) => foundAt),
        ...this.#skipped.map(({ path }) => path),
      ].some((path) => isWithin(top, path));
    const empty = this.#survey.paths.filter((path) => !packages && !isCovered(path));
    const pathsOf = (kind: MemberKind) =>
      this.#checked.filter((member) => member.kind === kind).map(({ path }) => path);
    return {
      ...merged,
      ...incompleteness([
        ...merged.unseen,
        ...unseenAmongSkipped(this.#skipped),
        ...unseenRecords(this.#survey),
        ...lostEditables(this.#survey),
      ]),
      checked: this.#whatWasChecked(),
      unknowable: UNKNOWABLE,
      programs: pathsOf('program'),
      extensions: pathsOf('extension'),
      libraries: pathsOf('library'),
      plugins: pathsOf('plug-in'),
      unmodelled: this.#unmodelled,
      skipped: [...this.#skipped, ...empty.map((path) => ({ path, reason: NOTHING_THERE }))],
      notices: [...this.#notices],
      ...(packages && { packages }),
    };
  }

  /** A library that only stands in for a host stays pending, and gets a process of its own. */
  #takePending({ member, process, host }: Load): Set<string> {
    const isStandIn = host !== undefined && host.member.kind !== 'program';
    const loaded = liveObjects(process).filter(({ dlopen }) => dlopen || !isStandIn);
    const paths = [member, ...loaded].map(({ path }) => path);
    return new Set(paths.filter((path) => this.#pending.delete(path)));
  }

  #whatWasChecked(): string {
    const byKind = groupBy(this.#checked, ({ kind }) => kind);
    const counts = Object.entries(MEMBER_NOUNS).flatMap(([kind, nouns]) => {
      const members = byKind.get(kind as MemberKind);
      return members ? counted(members.length, ...nouns) : [];
    });
    const rules = counted(RULES.filter(({ check }) => check).length, 'rule');
    const all = `Checked ${listed(counts) || 'no file'} against ${rules}.`;
    if (this.#unmodelled.length === 0) return all;
    return `${all} No host rule was run on ${this.#unmodelled.length} of them, whose loading is not modelled (static, or not glibc).`;
  }
}

/** `paths` are real paths of files and folders; `ignore` holds `RULE[:GLOB]` entries. */
export function* checkInstall(
  input: InstallInput,
  paths: string[],
  ignore: string[] = [],
): Steps<InstallReport> {
  const survey = surveyInstall({ ...input, paths });
  const loader = new InstallLoader(input, survey);
  const merged = yield* checkProcesses(
    {
      machine: input.machine,
      items: inLoadingOrder(survey),
      processOf: (member) => loader.processOf(member),
      // That rule's code is loaded here, and so not by the check of one process.
      draftsOf: (rule) =>
        rule === packagePromise ? judgePackages(survey) : (rule.checkInstall?.(survey) ?? []),
    },
    ignore,
  );
  return loader.report(merged);
}
