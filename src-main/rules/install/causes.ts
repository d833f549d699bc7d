// One cause gives one finding, however many of an install's processes show it.
import { distinct } from '../../base/collections.ts';
import { worstFirst, type Finding } from '../../model/finding.ts';
import type { InstallFinding } from '../../model/install.ts';
import { ruleOf } from '../registry.ts';
import { idOf } from '../trial/identity.ts';
import type { User } from './absent-libraries.ts';

/** Their findings are about a file, whichever process it was met in. */
const HYGIENE = ['unsafe-run-path', 'unused-need'];

/** What a finding has in common with the same cause in another process. */
function causeOf(finding: Finding, member: string): string {
  const { rule, severity, message, objects, libraries } = finding;
  const [blamed] = objects;
  const byBlame = blamed === member ? [blamed, message] : [blamed];
  const key = libraries?.toSorted() ?? ruleOf(finding).mergeKey?.(finding) ?? byBlame;
  return JSON.stringify([rule, severity, ...key]);
}

/** Keys the findings of one process. Two errors or warnings of it are two causes, however alike. */
export function byCause(findings: Finding[], member: string): [cause: string, Finding][] {
  const taken = new Set<string>();
  return findings.map((finding) => {
    const cause = causeOf(finding, member);
    const isApart = taken.has(cause) && finding.severity !== 'note';
    taken.add(cause);
    return [isApart ? cause + finding.id : cause, finding];
  });
}

export class Causes {
  readonly #found = new Map<string, InstallFinding>();
  readonly #ids = new Set<string>();

  /** `tried` gives the finding with its fixes tried. It is called for the process whose words count. */
  add(cause: string, finding: Finding, users: User[], tried = () => finding): void {
    const isAboutFile = HYGIENE.includes(finding.rule);
    const programs = isAboutFile ? finding.objects : users.map(({ member }) => member.path);
    const known = this.#found.get(cause);
    const lead =
      known && worstFirst(known, finding) <= 0
        ? known
        : {
            ...tried(),
            id: known?.id ?? this.#uniqueId(finding),
            programs,
            alike: known?.alike ?? [],
            process: users[0]?.spec ?? null,
          };
    const other = lead === known ? { ...finding, programs } : known;
    this.#found.set(cause, lead);
    if (!other) return;
    lead.symbols = distinct([...lead.symbols, ...other.symbols]);
    lead.objects = distinct([...lead.objects, ...other.objects]);
    lead.programs = distinct([...lead.programs, ...other.programs]);
    const isSaid = lead.message === other.message || lead.alike.includes(other.message);
    if (!isSaid && !finding.libraries) lead.alike.push(other.message);
  }

  /** Worst first. */
  get findings(): InstallFinding[] {
    return [...this.#found.values()].sort(worstFirst);
  }

  /** An id goes by file names, and an install may have two files of one name. */
  #uniqueId(finding: Finding): string {
    if (this.#ids.has(finding.id)) {
      return idOf(finding.rule, { ...finding, identity: [finding.id] }, this.#ids);
    }
    this.#ids.add(finding.id);
    return finding.id;
  }
}
