import { basename } from 'node:path';
import { InputError } from '../base/errors.ts';
import { globMatcher } from '../formats/names/glob.ts';
import { readableName } from '../formats/names/readable.ts';
import { namesAtIssue, type Finding } from '../model/finding.ts';

function parseEntry(entry: string, ruleIds: string[], setting: string) {
  const [rule = '', ...rest] = entry.split(':');
  if (!ruleIds.includes(rule)) {
    throw new InputError(
      `${setting} ${entry}`,
      `no such rule; the rules are ${ruleIds.join(', ')}`,
    );
  }
  return { rule, matches: rest.length > 0 ? globMatcher(rest.join(':')) : null };
}

/**
 * Tells what the `RULE[:GLOB]` entries cover of a finding: all of it, some names, or nothing.
 * `setting` is what an error calls them.
 */
export function ignoredParts(entries: string[], ruleIds: string[], setting = '--ignore') {
  const parsed = entries.map((entry) => parseEntry(entry, ruleIds, setting));
  return (finding: Finding): 'whole' | Set<string> | null => {
    const { rule, objects } = finding;
    const own = parsed.filter((entry) => entry.rule === rule);
    if (own.length === 0) return null;
    const fits = (text: string) => own.some(({ matches }) => matches?.(text));
    const namesFile = objects.some((path) => fits(path) || fits(basename(path)));
    if (namesFile || own.some(({ matches }) => !matches)) return 'whole';
    const named = namesAtIssue(finding).filter((name) => fits(name) || fits(readableName(name)));
    return named.length > 0 ? new Set(named) : null;
  };
}
