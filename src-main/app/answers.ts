// The one entry to the rules, for the commands, the window and `explain`. It is kept out of `Session`
// so that `resolve`, which needs no rule, does not load their code.
import { checkTarget } from '../analysis/device/launch/target.ts';
import { cached, perObject } from '../base/collections.ts';
import { InputError, attempt } from '../base/errors.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Environment, ProcessSpec, Target } from '../model/environment.ts';
import type { CheckReport, CheckedProcess } from '../model/finding.ts';
import type { InstallReport, Steps } from '../model/install.ts';
import type { JobQuestion, JobReport } from '../model/job.ts';
import type { LinkCommand } from '../model/link-command.ts';
import type { Process } from '../model/process.ts';
import type { LinksReport } from '../report/data/link.ts';
import { checkProcess } from '../rules/check.ts';
import { ignoredParts } from '../rules/ignore.ts';
import { RULE_IDS } from '../rules/registry.ts';
import type { Session } from './session.ts';
import type { SiteSettings } from './site-settings.ts';

/** What can be checked. Another file tree, such as a sysroot, is the same subject in another session. */
export type CheckSubject =
  | { kind: 'process'; spec: ProcessSpec }
  /** `paths` are the real paths of files and folders. */
  | { kind: 'install'; paths: string[]; environment: Environment; target: Target }
  | ({ kind: 'job' } & JobQuestion)
  /** `environment` is that of the links, and of the programs that they would make. */
  | { kind: 'links'; commands: LinkCommand[]; environment: Environment };

interface Reports {
  process: CheckReport;
  install: InstallReport;
  job: JobReport;
  links: LinksReport;
}

/** Findings quote the index, so each catalog has reports of its own. */
const reportsWith = perObject<Catalog, (process: Process) => Map<string, CheckReport>>(() =>
  perObject(() => new Map()),
);

const UNKNOWABLE_OF_RUN =
  'A run shows only the libraries that it opened this time, and not what it looked up with dlsym. Nor does a stripped file show its hidden variables.';

function inLightOfRun(process: Process, report: CheckReport): CheckReport {
  return process.run ? { ...report, unknowable: UNKNOWABLE_OF_RUN } : report;
}

/** A process and its findings. `ignore` holds `RULE[:GLOB]` entries. */
export function checked(
  session: Session,
  spec: ProcessSpec,
  ignore: string[] = [],
): CheckedProcess {
  const output = session.linkOutput?.(spec);
  if (output) return output;
  const { target } = spec;
  const { catalog, packages } = session;
  checkTarget(target);
  const process = session.process(spec);
  const modules = process.run ? undefined : session.cluster.modules;
  const report = cached(reportsWith(catalog)(process), JSON.stringify([target, ignore]), () =>
    inLightOfRun(process, checkProcess({ process, target, catalog, modules, packages }, ignore)),
  );
  return { process, report };
}

function* processSteps(session: Session, spec: ProcessSpec, ignore: string[]): Steps<CheckReport> {
  yield { filesDone: 0, filesTotal: 1 };
  return checked(session, spec, ignore).report;
}

/**
 * The check of any subject, as steps that the caller takes. Nothing is read before the first step.
 * It is asynchronous only so that a command loads the code of no other kind of subject.
 */
export function check<S extends CheckSubject>(
  session: Session,
  subject: S,
  ignore?: string[],
): Promise<Steps<Reports[S['kind']]>>;
export async function check(
  session: Session,
  subject: CheckSubject,
  ignore: string[] = [],
): Promise<Steps<CheckReport>> {
  const { machine, catalog } = session;
  switch (subject.kind) {
    case 'process':
      return processSteps(session, subject.spec, ignore);
    case 'install': {
      const { checkInstall } = await import('../rules/install/check-install.ts');
      const { installScope } = await import('./install-scope.ts');
      const scope = await installScope(session, subject.paths, subject.environment);
      const { modules } = session.cluster;
      return checkInstall({ catalog, modules, ...subject, ...scope }, scope.paths, ignore);
    }
    case 'job': {
      const { checkJob } = await import('../rules/job/check-job.ts');
      return checkJob({ machine, catalog, ...session.cluster }, subject, ignore);
    }
    case 'links': {
      const { checkLinks } = await import('./links.ts');
      const { commands, environment } = subject;
      return checkLinks({ machine, catalog, environment, ignore }, commands);
    }
  }
}

/** The site's `ignore` entries. One that names no rule is an InputError about its file. */
export function ignoredBySite(settings: SiteSettings): string[] {
  for (const { path, ignore } of settings.files) {
    const error = attempt(() => ignoredParts(ignore, RULE_IDS, 'ignore'));
    if (error instanceof InputError) throw new InputError(path, `bad settings: ${error.message}`);
  }
  return settings.ignore ?? [];
}
