// Which findings account for a message. The message shows an effect, and the finding may be its
// cause under another rule: a symbol is undefined because its library is too old, or absent.
import { basename } from 'node:path';
import { distinct } from '../../base/collections.ts';
import { isGpuLibrary } from '../../facts/gpu-libraries.ts';
import { readableName } from '../../formats/names/readable.ts';
import type { Machine } from '../../machine/machine.ts';
import { namesInCause } from '../../model/cause.ts';
import { worstFirst, type Finding } from '../../model/finding.ts';
import { isLedTo, type Mention, type Message } from './messages/message.ts';
import type { Recognised } from './recognise.ts';
import type { Sighting } from './sighting.ts';
import { SYMPTOMS } from './symptoms.ts';

type Located = Finding & { programs?: string[] };

/** Linkers print readable names, each with a spacing of its own. */
const spelling = (name: string) => name.replace(/@.*|\s/g, '');

function namesSymbol({ symbols }: Finding, symbol: string): boolean {
  const wanted = spelling(symbol);
  if (symbols.some((name) => spelling(name) === wanted)) return true;
  return /[(: ]/.test(symbol) && symbols.some((name) => spelling(readableName(name)) === wanted);
}

const filesOf = ({ objects, libraries = [], cause }: Finding) => [
  ...libraries,
  ...objects,
  ...namesInCause(cause),
];

/** A message has the name that was asked for, libz.so.1, and a finding the file, libz.so.1.3. */
function isAmong(machine: Machine, named: string, files: string[]): boolean {
  const found = named.includes('/') ? machine.locateTyped(named) : null;
  const names = [named, ...(found?.kind === 'file' ? [found.path] : [])].map((each) =>
    basename(each),
  );
  return files.some((file) => names.some((name) => `${basename(file)}.`.startsWith(`${name}.`)));
}

/** Whether the finding is about every name that the line has. */
function fitsNames(machine: Machine, finding: Located, mention: Mention): boolean {
  const { symbol, library, user, version, module } = mention;
  const { cause, libraries, programs = [] } = finding;
  if (symbol && !namesSymbol(finding, symbol)) return false;
  if (version && 'versions' in cause && !cause.versions.includes(version)) return false;
  if (module && !isAmong(machine, module.replace(/.*\./, ''), filesOf(finding))) return false;
  // Where libraries are absent, the other files of the finding are only their users.
  if (library && !isAmong(machine, library, libraries ?? filesOf(finding))) return false;
  // A message may call a program by any argv[0], so only a library's name can rule a finding out.
  const isLibrary = user !== undefined && /\.so\b/.test(user);
  const isOfLibrary =
    /\.so\b/.test(finding.objects[0] ?? '') && finding.rule === 'unresolved-symbol';
  if (user && (isLibrary || isOfLibrary))
    return isAmong(machine, user, [...filesOf(finding), ...programs]);
  return true;
}

function fitsMessage({ leads, about }: Message, finding: Finding): boolean {
  if (!leads.some((lead) => isLedTo(lead, finding))) return false;
  const names = [...finding.symbols, ...filesOf(finding)];
  // A package's name is in the folder of its files.
  return !about || names.some((name) => about.test(name.split('/').slice(-2).join('/')));
}

/** A finding that fits a message, and whether the message proves it or leaves it a suspect. */
export interface Fit<F> {
  finding: F;
  sighting: Sighting;
  isProven: boolean;
  /** Whether the message has one of its names. */
  isNamed: boolean;
}

function fitsFor<F extends Located>(machine: Machine, sighting: Sighting, findings: F[]): Fit<F>[] {
  const { message, mentions } = sighting;
  const own = findings.filter((finding) => fitsMessage(message, finding));
  const errors =
    message.leads.length > 0 ? findings.filter(({ severity }) => severity === 'error') : [];
  return mentions.flatMap((mention) => {
    const among = (candidates: F[]) =>
      candidates.filter((each) => fitsNames(machine, each, mention));
    const ofLeads = among(own);
    const fitting = ofLeads.length === 0 && mention.symbol ? among(errors) : ofLeads;
    const isNamed = Boolean(mention.symbol ?? mention.library ?? mention.module);
    // A message with no names in it proves a note only if that is the one finding that fits.
    const provesNote = !message.hasOtherCauses && (isNamed || fitting.length === 1);
    return fitting.map((finding) => {
      const isProven = finding.severity !== 'note' || provesNote;
      return { finding, sighting, isProven, isNamed };
    });
  });
}

/** Each finding once, with the message that says most about it. */
export function fitsAmong<F extends Located>(
  machine: Machine,
  sightings: Sighting[],
  findings: F[],
): Fit<F>[] {
  const fits = sightings.flatMap((sighting) => fitsFor(machine, sighting, findings));
  const weight = ({ isProven, isNamed }: Fit<F>) => 2 * Number(isProven) + Number(isNamed);
  const bestFirst = fits.toSorted((a, b) => weight(b) - weight(a));
  return distinct(fits.map(({ finding }) => finding)).flatMap(
    (finding) => bestFirst.find((fit) => fit.finding === finding) ?? [],
  );
}

/**
 * `check` gives only a note for code that may never run. The message shows that it ran, so the
 * severity rises.
 */
export function promoted<F extends Finding>({ finding, sighting, isNamed }: Fit<F>): F {
  const { message, lines } = sighting;
  const severity = message.isWarning ? 'warning' : 'error';
  const isWorse = worstFirst({ severity }, finding) < 0;
  if (!isWorse || message.hasOtherCauses || finding.unsettledBy) return finding;
  const shown = `line ${lines[0]?.number} of the text shows this failure; without it, this is a ${finding.severity}`;
  return {
    ...finding,
    severity,
    promotedFrom: finding.severity,
    ifReached: undefined,
    certainty: isNamed ? finding.certainty : 'likely',
    evidence: [shown, ...finding.evidence],
  };
}

/** The words of a text that could be the name of a symbol. */
export const namesInWords = (words: string) => new Set(words.match(/[A-Za-z_]\w{2,}/g));

/**
 * The findings that can bring one of the symptoms about: those about a symbol that the text names,
 * then the worst, then the likeliest. With no message or symptom, that name is all there is to go by.
 */
export function suspectsFor<F extends Finding>(text: Recognised, findings: F[]): F[] {
  const names = namesInWords(text.words);
  const isNamed = ({ symbols }: F) => symbols.some((symbol) => names.has(symbol));
  const isUnknown = text.matches.length + text.symptoms.length === 0;
  const ofSymptoms = text.symptoms.flatMap((kind) => {
    const { leads, needsGpuLibrary } = SYMPTOMS[kind];
    const bearsOnIt = ({ libraries }: F) =>
      !needsGpuLibrary || (libraries?.some(isGpuLibrary) ?? true);
    return leads.flatMap((lead) =>
      findings.filter((each) => isLedTo(lead, each) && bearsOnIt(each)),
    );
  });
  const all = isUnknown ? findings.filter(isNamed) : distinct(ofSymptoms);
  return all.sort((a, b) => Number(isNamed(b)) - Number(isNamed(a)) || worstFirst(a, b));
}
