// From a ticket to its finding: looks in one place after another, until one accounts for it.
import { distinct } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { counted } from '../../base/text.ts';
import { incompleteness, type Unseen } from '../../base/unseen.ts';
import type { ExplainedFinding, Explanation } from '../../model/explanation.ts';
import { worstFirst, type CheckReport } from '../../model/finding.ts';
import type { InstallReport, Steps } from '../../model/install.ts';
import { incompleteLines } from '../../report/text/incomplete.ts';
import { fitsAmong, promoted, suspectsFor } from '../../rules/explain/account.ts';
import { aboutNamedCopies } from '../../rules/explain/named-copies.ts';
import { observationsOn } from '../../rules/explain/observations.ts';
import type { Recognised } from '../../rules/explain/recognise.ts';
import { symptomOf } from '../../rules/explain/symptoms.ts';
import { check } from '../answers.ts';
import { unaccounted, withoutFiles } from './conclusion.ts';
import {
  packagesOf,
  placesFor,
  settingOf,
  targetFor,
  type ExplainedSubject,
  type Place,
  type Searcher,
} from './places.ts';

const MOST_SUSPECTS = 8;
const SKIMMED =
  'The text has very many messages that differ. The later ones were only counted, so a name or a message among them may be missing here.';

/** A place, and its check, which has not started yet. */
type Candidate = Place & { steps: Steps<CheckReport> };

interface Question {
  text: Recognised;
  scene: ExplainedSubject;
  searcher: Searcher;
}

/** Null if a path that only the text names holds nothing to check, as a pure Python package does. */
function* examine({ steps, isOwn }: Candidate): Steps<CheckReport | null> {
  try {
    return yield* steps;
  } catch (error) {
    if (isOwn || !(error instanceof InputError)) throw error;
    return null;
  }
}

/** An install's findings name their own processes. */
function withProcesses({ subject }: Place, { findings }: CheckReport): ExplainedFinding[] {
  const process = subject.kind === 'process' ? subject.spec : null;
  return findings.map((finding) => ({ process, ...finding }));
}

const isOfInstall = (report: CheckReport): report is InstallReport => 'extensions' in report;

function filesIn({ session, subject }: Place, report: CheckReport): string[] {
  if (subject.kind === 'process')
    return session.process(subject.spec).objects.map(({ path }) => path);
  if (!isOfInstall(report)) return [];
  const { programs, extensions, libraries, plugins, unmodelled } = report;
  return distinct([...programs, ...extensions, ...libraries, ...plugins, ...unmodelled]);
}

function answerTo(
  text: Recognised,
  parts: Partial<Explanation>,
  unseen: Unseen[] = [],
): Explanation {
  return {
    matches: text.matches,
    symptoms: text.symptoms.map((kind) => symptomOf(kind, text)),
    findings: [],
    suspects: [],
    otherFindings: [],
    ...parts,
    conclusion: [
      ...incompleteLines({ unseen }),
      ...(text.isSkimmed ? [SKIMMED] : []),
      ...(parts.conclusion ?? []),
    ],
    ...incompleteness(unseen),
  };
}

const errorsBut = (shown: ExplainedFinding[], all: ExplainedFinding[]) =>
  all.filter((finding) => finding.severity === 'error' && !shown.includes(finding));

function withSuspects(question: Question, place: Place, report: CheckReport): Explanation {
  const { text, scene, searcher } = question;
  const { machine } = searcher.session;
  const { subject } = place;
  const all = withProcesses(place, report);
  const fitting = fitsAmong(machine, text.sightings, all).map(({ finding }) => finding);
  const suspects = distinct([...fitting, ...suspectsFor(text, all)]).slice(0, MOST_SUSPECTS);
  const target = targetFor(searcher, scene, text);
  const files = text.symptoms.length > 0 ? filesIn(place, report) : [];
  const observations =
    files.length === 0
      ? []
      : observationsOn(text.symptoms, {
          machine,
          environment: settingOf(scene).environment,
          target,
          files,
          packages: packagesOf(searcher, scene, text),
          advisedCommands: suspects.flatMap((finding) => finding.commands),
          isOneProcess: subject.kind === 'process',
          isRun: subject.kind === 'process' && subject.spec.source !== undefined,
        });
  const isSplitUnexplained = text.symptoms.includes('split-state') && suspects.length === 0;
  const copies = isSplitUnexplained ? aboutNamedCopies(machine, files, text.words) : [];
  const parts = {
    suspects,
    otherFindings: errorsBut(suspects, all),
    conclusion: unaccounted(text, {
      subject,
      target,
      suspects: suspects.length,
      observations: [...copies, ...observations],
    }),
  };
  return answerTo(text, parts, report.unseen);
}

function* search(question: Question, candidates: Candidate[]): Steps<Explanation> {
  const { text, searcher } = question;
  const hasLeads = text.sightings.some(({ message }) => message.leads.length > 0);
  let own: [Place, CheckReport] | undefined;
  for (const candidate of candidates.filter(({ isOwn }) => isOwn || hasLeads)) {
    const report = yield* examine(candidate);
    if (!report) continue;
    if (candidate.isOwn) own = [candidate, report];
    const all = withProcesses(candidate, report);
    const fits = fitsAmong(searcher.session.machine, text.sightings, all).filter(
      ({ isProven }) => isProven,
    );
    if (fits.length === 0) continue;
    const parts = {
      findings: fits.map(promoted).sort(worstFirst),
      otherFindings: errorsBut(
        fits.map(({ finding }) => finding),
        all,
      ),
      conclusion: [`${counted(fits.length, 'finding accounts', 'findings account')} for it.`],
    };
    return answerTo(text, parts, report.unseen);
  }
  return own ? withSuspects(question, ...own) : fromTextAlone(text);
}

/** What the text means, and which rules it points to. */
export const fromTextAlone = (text: Recognised) =>
  answerTo(text, { conclusion: withoutFiles(text) });

export async function explain(
  text: Recognised,
  scene: ExplainedSubject,
  searcher: Searcher,
): Promise<Steps<Explanation>> {
  const candidates = await Promise.all(
    placesFor(searcher, scene, text).map(async (place) => ({
      ...place,
      steps: await check(place.session, place.subject),
    })),
  );
  return search({ text, scene, searcher }, candidates);
}
