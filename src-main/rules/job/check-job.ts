// Checks each program that a job script starts, in the environment of its own line.
import { deviceFilesOf } from '../../analysis/device/files.ts';
import { recordedAbsence } from '../../analysis/install/absences.ts';
import { loadMember, specOfLoad } from '../../analysis/install/loads.ts';
import { surveyInstall, type Survey } from '../../analysis/install/survey.ts';
import type { Partitions } from '../../analysis/job/nodes.ts';
import {
  conditionsOf,
  machineOf,
  stepsOf,
  unseenLine,
  type PlannedStep,
} from '../../analysis/job/steps.ts';
import { cached, distinct, perObject } from '../../base/collections.ts';
import { InputError, unseenOf } from '../../base/errors.ts';
import { counted, listed } from '../../base/text.ts';
import { incompleteness, type Unseen } from '../../base/unseen.ts';
import { Machine } from '../../machine/machine.ts';
import { EMPTY_CATALOG, type Catalog } from '../../model/catalog.ts';
import type { JobLineCause } from '../../model/causes/job.ts';
import type { ProcessSpec } from '../../model/environment.ts';
import type { InstallFinding, Member, Steps } from '../../model/install.ts';
import type { JobFinding, JobQuestion, JobReport } from '../../model/job.ts';
import type { Process } from '../../model/process.ts';
import { readJob, type Job } from '../../sources/job/read-job.ts';
import { loadProcess } from '../../sources/ld-so/load-process.ts';
import type { SiteModules } from '../../sources/modules/site-modules.ts';
import { writeTo } from '../../sources/shell/files.ts';
import { checkProcesses, type SubjectProcess } from '../check-processes.ts';
import { UNKNOWABLE } from '../check.ts';
import { installContext } from '../install/context.ts';
import { jobLine, lineDraft } from '../job-line/rule.ts';
import type { Draft } from '../rule.ts';
import { aboutGpus } from './about-gpus.ts';

export interface JobInput {
  machine: Machine;
  catalog: Catalog;
  /** The variables of the shell that submits the job. */
  variables: Record<string, string | undefined>;
  modules?: SiteModules;
  site: Partitions;
}

/** A step's program, or one extension that its Python imports. */
interface Item {
  planned: PlannedStep;
  spec: ProcessSpec;
  imported?: { survey: Survey; member: Member };
}

/** The same files from another current folder, for the run paths that are relative. */
function machineAt(machine: Machine, folder: string): Machine {
  const { tree, root, cwd, cpu } = machine;
  if (folder === cwd) return machine;
  const entry = (path: string) => machine.entry(path);
  const open = (path: string) => machine.open(path);
  return new Machine({ ...tree, entry, open, list: (path) => tree.list(path) }, root, folder, cpu);
}

const machinesByFolder = perObject<Machine, Map<string, Machine>>(() => new Map());

class JobLoader {
  readonly unseen: Unseen[] = [];
  readonly drafts: Draft<JobLineCause>[] = [];
  readonly withDeviceCode = new Set<PlannedStep>();
  readonly #input: JobInput;
  readonly #script: string;

  constructor(input: JobInput, script: string) {
    this.#input = input;
    this.#script = script;
  }

  addFailures({ failures }: Job): void {
    const script = this.#script;
    for (const { fault, line, isFatal, state } of failures) {
      const unsettledBy = conditionsOf(script, state, line);
      this.drafts.push({ ...lineDraft({ ...fault, script, line }, isFatal), unsettledBy });
      this.unseen.push(...unsettledBy);
      if (fault.kind !== 'module-refused' || isFatal) continue;
      const reason = `\`${fault.name}\` fails, so the job was checked without what it is meant to load`;
      this.unseen.push(unseenLine(script, line, reason, 'Correct the line, and check again.'));
    }
  }

  itemsOf(planned: PlannedStep): Item[] {
    const { step, start, faults, extensions } = planned;
    const { line, process: spec } = step;
    const script = this.#script;
    const unsettledBy = faults.length > 0 ? conditionsOf(script, start.state, line) : [];
    this.drafts.push(
      ...faults.map((fault) => ({ ...lineDraft({ ...fault, script, line }, true), unsettledBy })),
    );
    this.unseen.push(...step.unseen, ...unsettledBy);
    if (!spec) return [];
    if (extensions.size === 0) return [{ planned, spec }];
    const machine = machineOf(this.#input.machine, start);
    const survey = surveyInstall({ machine, paths: step.extensions, python: spec.program });
    const members = [...extensions.keys()].map((foundAt): Member => ({
      kind: 'extension',
      path: machine.locate(foundAt).path,
      foundAt,
    }));
    return [
      { planned, spec },
      ...members.map((member) => ({ planned, spec, imported: { survey, member } })),
    ];
  }

  processOf(item: Item): SubjectProcess | null {
    const loaded = this.#load(item);
    if (loaded && deviceFilesOf(loaded.input.process).objects.length > 0)
      this.withDeviceCode.add(item.planned);
    return loaded;
  }

  #load({ planned, spec, imported }: Item): SubjectProcess | null {
    const { step, start } = planned;
    const machine = machineOf(this.#input.machine, start);
    // The index and the modules are the host's.
    const { catalog, modules } = step.container
      ? { catalog: EMPTY_CATALOG, modules: undefined }
      : this.#input;
    const { environment, target } = spec;
    const { line } = step;
    const doubts = conditionsOf(this.#script, start.state, line);
    if (!imported) {
      const folder = step.folder ?? machine.cwd;
      const process = loadProcess(
        cached(machinesByFolder(machine), folder, () => machineAt(machine, folder)),
        spec.program,
        environment,
      );
      const rewritten = this.#rewritten(planned, process);
      step.unseen.push(...rewritten);
      this.unseen.push(...rewritten, ...process.unseen);
      const input = {
        process,
        target,
        catalog,
        modules,
        isJobStep: true,
        doubtsFor: () => [...doubts, ...rewritten],
      };
      return { input, origin: { file: spec.program, spec, line } };
    }
    const { survey, member } = imported;
    const load = loadMember(survey, member, environment);
    if (load instanceof InputError) {
      this.unseen.push(unseenOf(load));
      return null;
    }
    const certainty = planned.extensions.get(member.foundAt);
    if (certainty === 'doubtful') {
      const reason = `whether Python imports ${member.foundAt} depends on a condition that only a run can settle`;
      doubts.push(
        unseenLine(
          this.#script,
          line,
          reason,
          'Run the step under `linkscope record`, and check that recording.',
        ),
      );
    }
    const install = installContext(survey, load, environment, new Set([member.path]));
    // What the script is sure to import is no optional part of its package.
    if (certainty === 'sure') {
      install.absenceOf = (_, missing) => recordedAbsence(machine, missing);
      install.optionalPartOf = () => null;
      install.isImportedByPackage = () => true;
    }
    const input = {
      process: load.process,
      target,
      catalog,
      modules,
      install,
      doubtsFor: () => doubts,
    };
    return { input, origin: { file: member.path, spec: specOfLoad(load, target), line } };
  }

  /** The earlier lines that may write a library of the process, or a place where one was looked for. */
  #rewritten({ start: { writes, line } }: PlannedStep, { objects, missing }: Process): Unseen[] {
    const found = objects.flatMap(({ foundAt, path, tried }) => [
      foundAt,
      path,
      ...tried.map((each) => each.path),
    ]);
    const lines = [
      ...found.map((path) => writeTo(writes, path, true)),
      ...missing.flatMap(({ tried }) => tried.map(({ path }) => writeTo(writes, path, false))),
    ];
    return distinct(lines.filter((write) => write !== undefined)).map((write) =>
      unseenLine(
        this.#script,
        write.line,
        `it may write a library that line ${line} loads, in ${write.path}`,
        'Run that line, take it out, and check again.',
      ),
    );
  }
}

function withLines(finding: InstallFinding, drafts: Draft<JobLineCause>[]): JobFinding {
  const { cause } = finding;
  if (!('line' in cause)) {
    const { lines = [] } = finding;
    return { ...finding, line: lines[0] ?? 1, lines };
  }
  const alike = drafts
    .map((draft) => draft.cause)
    .filter(({ kind, name }) => kind === cause.kind && name === cause.name);
  const lines = distinct([cause, ...alike].map(({ line }) => line));
  return { ...finding, line: cause.line, lines };
}

export function* checkJob(
  input: JobInput,
  question: JobQuestion,
  ignore: string[] = [],
): Steps<JobReport> {
  const { machine, variables, modules, site } = input;
  const { script } = question;
  const job = readJob(machine, question, { variables, modules: modules?.system ?? null });
  const planned = stepsOf(machine, job, question, site);
  const loader = new JobLoader(input, script);
  loader.unseen.push(
    ...job.gaps.map(({ line, reason, remedy }) => unseenLine(script, line, reason, remedy)),
  );
  loader.addFailures(job);
  const items = planned.flatMap((step) => loader.itemsOf(step));
  if (planned.length === 0 && loader.unseen.length === 0 && loader.drafts.length === 0) {
    loader.unseen.push(
      unseenLine(
        script,
        1,
        'the script starts no program that could be checked',
        'Check the program itself.',
      ),
    );
  }
  const merged = yield* checkProcesses(
    {
      machine,
      items,
      processOf: (item) => loader.processOf(item),
      draftsOf: (rule) => (rule === jobLine ? loader.drafts : []),
    },
    ignore,
  );
  const steps = planned.map(({ step }) => step);
  const checked = steps.filter(({ process }) => process);
  const lines = distinct(checked.map(({ line }) => String(line)));
  const extensions = distinct(steps.flatMap((step) => step.extensions)).length;
  const what = [
    counted(checked.length, 'step'),
    ...(extensions > 0 ? [counted(extensions, 'Python extension')] : []),
  ];
  const gpus = aboutGpus(job, question, planned, [...loader.withDeviceCode]);
  return {
    script,
    ...merged,
    findings: merged.findings.map((finding) => withLines(finding, loader.drafts)),
    ...incompleteness([...loader.unseen, ...merged.unseen, ...gpus.unseen]),
    steps,
    checked: `Checked ${listed(what)}${lines.length > 0 ? `, on ${lines.length > 1 ? 'lines' : 'line'} ${listed(lines, 8)}` : ''}. The script was not run.`,
    unknowable: UNKNOWABLE,
    notices: [
      ...(job.folder === question.folder ? [] : [`The job starts in ${job.folder}.`]),
      ...gpus.notices,
    ],
  };
}
