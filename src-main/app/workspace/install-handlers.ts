import { dirname } from 'node:path';
import { RecentMap, perObject } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import type { Scope } from '../../analysis/install/survey.ts';
import type { Steps } from '../../model/install.ts';
import { check } from '../answers.ts';
import type { InstallReplies, Slice } from '../protocol/install-requests.ts';
import type { Request } from '../protocol/requests.ts';
import type { Session } from '../session.ts';
import type { Handlers } from './handler.ts';
import { jobSteps } from './job-steps.ts';
import type { OpenedFiles } from './opened-files.ts';
import { withHome } from './opener.ts';

const SLICE_MS = 40;
const JOBS_KEPT = 8;

interface Job<Result> {
  steps: Steps<Result>;
  end?: Slice<Result>;
}

const jobsOf = perObject<Session, Map<string, Job<unknown>>>(() => new RecentMap(JOBS_KEPT));

type Start<Result> = (scope: Scope) => Steps<Result> | Promise<Steps<Result>>;

/** Runs this request's job for one slice of time. Jobs end with the session, at the next Refresh. */
async function advance<Result>(
  files: OpenedFiles,
  request: object,
  start: Start<Result>,
): Promise<Slice<Result>> {
  const jobs = jobsOf(files.session);
  const key = JSON.stringify(request);
  const scope = { machine: files.session.machine, paths: files.opened.roots };
  const job = (jobs.get(key) ?? { steps: await start(scope) }) as Job<Result>;
  // Removed during the slice, so that a job that throws is forgotten.
  jobs.delete(key);
  const deadline = performance.now() + SLICE_MS;
  let slice = job.end;
  while (!slice) {
    const step = job.steps.next();
    if (step.done) slice = job.end = { result: step.value };
    else if (performance.now() > deadline) slice = { progress: step.value };
  }
  jobs.set(key, job);
  return slice;
}

function advanceCheck(files: OpenedFiles, { environment, target }: Request<'install.check'>) {
  files.isInstallRead = true;
  return advance(files, { environment, target }, ({ paths }) =>
    check(files.session, { kind: 'install', paths, environment, target }, files.session.ignore),
  );
}

/** The check that the page has begun, taken to its end. Null if there is nothing to check. */
export async function wholeCheck(files: OpenedFiles, setting: Request<'install.check'>) {
  try {
    for (;;) {
      const slice = await advanceCheck(files, setting);
      if ('result' in slice) return slice.result;
    }
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

export const INSTALL_HANDLERS: Handlers<keyof InstallReplies> = {
  async 'install.check'(setting, { files }) {
    // The first look reads, in short turns, the headers that the check would read in one long step.
    const { firstLook } = files;
    await firstLook.advance(SLICE_MS);
    if (firstLook.isDone) return advanceCheck(files, setting);
    return { progress: { filesDone: 0, filesTotal: 0 } };
  },

  'job.check'({ script, swaps, given, target }, { files }) {
    const request = { script, swaps, given, target };
    return advance(files, request, () => jobSteps(files, request));
  },

  async 'install.requires'({ environment, target, spec, gpus }, { files }) {
    const analysis = await import('../../analysis/requirements/requirements.ts');
    const query = { gpus, driver: target.driver };
    const request = { environment, spec, query };
    return advance(files, request, (scope) =>
      spec
        ? analysis.processRequirements(files.session.process(spec), query)
        : analysis.installRequirements(scope, environment, query),
    );
  },

  async 'install.users'({ environment, target, library: typed }, { files }) {
    const { libraryUsers } = await import('../../analysis/install/library-users.ts');
    const { libraryQuery } = await import('../../analysis/install/library-query.ts');
    const request = { environment, target, typed };
    files.isInstallRead = true;
    return advance(files, request, (scope) => {
      // The page shows paths from an open folder, or from its parent.
      const bases = [...scope.paths, ...scope.paths.map(dirname)];
      const library = libraryQuery(scope.machine, withHome(typed), bases);
      return libraryUsers(scope, { library, environment, target });
    });
  },
};
