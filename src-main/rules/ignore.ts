import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import { globMatcher } from '../formats/names/glob.ts';
import { readableName } from '../formats/names/readable.ts';
import type { Finding } from '../model/finding.ts';

function matcherOf(entry: string, ruleIds: string[]): (finding: Finding) => boolean {
  const [rule = '', ...rest] = entry.split(':');
  if (!ruleIds.includes(rule)) {
    throw new InputError(`--ignore ${entry}`, `no such rule; the rules are ${ruleIds.join(', ')}`);
  }
  const matches = globMatcher(rest.join(':'));
  return (finding) =>
    finding.rule === rule &&
    (rest.length === 0 ||
      finding.objects.some((path) => matches(path) || matches(basename(path))) ||
      finding.symbols.some((name) => matches(name) || matches(readableName(name))));
}

/** Tells whether a finding is covered by one of the `RULE[:GLOB]` entries. */
export function silencer(entries: string[], ruleIds: string[]): (finding: Finding) => boolean {
  const matchers = entries.map((entry) => matcherOf(entry, ruleIds));
  return (finding) => matchers.some((matches) => matches(finding));
}
