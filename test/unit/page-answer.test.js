// What the page says of an answer: its banner, its selected finding and its list of changes.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { incompleteness, unseenAt } from '../../src-main/base/unseen.ts';
import { AS_LINKED } from '../../src-main/model/environment.ts';
import { bannerOf } from '../../src-renderer/state/banner.ts';
import { isAllAbout, selectedAmong } from '../../src-renderer/state/findings.ts';
import { findingChanges } from '../../src-renderer/state/format.ts';
import { trialOf, underTrial } from '../../src-renderer/state/trial.ts';

const denied = unseenAt('denied', '/opt/lib');
const error = { id: 'e', severity: 'error', message: 'It stops.' };
const warning = { id: 'w', severity: 'warning', message: 'It is slow.' };
const note = { id: 'n', severity: 'note', message: 'It is harmless.' };
const notKnown = { id: 'k', severity: 'note', message: 'It may stop.', unsettledBy: [denied] };

const answerOf = ({ findings = [], unseen = [], ...others }) => ({
  report: { findings, checked: 'Checked 3 files.', ...incompleteness(unseen) },
  failure: null,
  currency: 'current',
  isTrial: false,
  lead: '',
  ...others,
});

test.each([
  [{}, 'good', 'No findings', 'Checked 3 files.'],
  [{ findings: [note] }, 'good', 'No errors or warnings', 'Checked 3 files.'],
  [{ findings: [error, note], lead: 'It links.' }, 'error', 'Error', 'It links. It stops.'],
  [{ findings: [note, notKnown], unseen: [denied] }, 'not-known', 'Uncertain', 'It may stop.'],
  [{ findings: [note], unseen: [denied] }, 'not-known', 'Incomplete', denied.remedy],
  [{ findings: [error], currency: 'stale' }, 'note', 'Error, out of date', 'It stops.'],
  [{ isTrial: true }, 'what-if', 'No findings', 'Under the trial.'],
  [{ report: null }, 'note', 'Checking', 'on their way'],
  [{ report: null, failure: { message: 'a: empty' } }, 'not-known', 'Not checked', 'a: empty'],
])('the banner for %j is %s: %s', (answer, tone, word, text) => {
  expect(bannerOf(answerOf(answer), null)).toMatchObject({
    tone,
    word,
    text: expect.stringContaining(text),
  });
});

test('the banner is green exactly when a current, real answer has nothing wrong or unseen', async () => {
  const answers = fc.record({
    findings: fc.subarray([error, warning, note, notKnown]),
    unseen: fc.subarray([denied]),
    currency: fc.constantFrom('current', 'pending', 'stale'),
    isTrial: fc.boolean(),
  });
  const property = fc.property(answers, (answer) => {
    const { findings, unseen, currency, isTrial } = answer;
    const isSound = findings.every((finding) => finding === note) && unseen.length === 0;
    const isGreen = bannerOf(answerOf(answer), null).tone === 'good';
    return isGreen === (isSound && currency === 'current' && !isTrial);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a subject opens on its worst finding, and on a note only if the user chose it', () => {
  const opening = { kind: 'opening', id: '' };
  expect(selectedAmong([warning, note, notKnown], opening)).toBe(warning);
  expect(selectedAmong([note], opening)).toBeNull();
  expect(selectedAmong([error, note], { kind: 'finding', id: 'n' })).toBe(note);
  expect(selectedAmong([error], { kind: 'library', id: 'e' })).toBeNull();
});

test('a finding that went is not called fixed if a lost library or something unseen may hide it', () => {
  const diffWith = (added) => ({ findings: { added, removed: [warning] } });
  const lost = { ...error, libraries: ['libA.so'] };
  expect(findingChanges(diffWith([]), [])).toBe('1 finding fixed.');
  expect(findingChanges(diffWith([lost]), [])).toBe('1 finding no longer seen. 1 new finding.');
  expect(findingChanges(diffWith([]), [denied])).toBe('1 finding no longer seen.');
});

test('a trial lasts through an edit of another field, and ends with an edit of its own', () => {
  const yours = { ...AS_LINKED, libraryPath: ['/old'] };
  const trial = trialOf(yours, { ...yours, libraryPath: ['/new'] }, { steps: ['x'], isFix: true });
  expect(underTrial({ ...yours, preload: ['p'] }, trial).libraryPath).toEqual(['/new']);
  expect(underTrial({ ...yours, libraryPath: ['/mine'] }, trial).libraryPath).toEqual(['/mine']);
});

test.each([
  [[{ ...error, programs: ['/app'] }], [], true],
  [[{ ...note, programs: [] }], [], true],
  [[{ ...error, programs: ['/libother.so'] }], [], false],
  [[], [denied], false],
])(
  "a folder's only program is opened for it only if that hides nothing: %#",
  (findings, unseen, is) => {
    expect(isAllAbout({ findings, unseen }, '/app')).toBe(is);
  },
);
