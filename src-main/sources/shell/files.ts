// Files as a script sees them: from its current folder, and after what its earlier lines have written.
import { posix } from 'node:path';
import { sightOf } from '../../base/errors.ts';
import { decodeText } from '../../base/read-text.ts';
import { unseenAt, type Sight } from '../../base/unseen.ts';
import { WILDCARD, globMatcher } from '../../formats/names/glob.ts';
import { UnknownValue, type ShellValue } from '../../formats/shell/words.ts';
import { readBytes } from '../../formats/source.ts';
import { isWithin, unseenIn, type Location, type Machine } from '../../machine/machine.ts';
import type { Lookup, Write } from './trace.ts';
import { entriesOf, lineOf, type Variables } from './variables.ts';

const MOST_SCRIPT_BYTES = 4 << 20;
const MOST_MATCHES = 256;
/** What `execvp` and bash search if PATH is not set. */
const DEFAULT_PATH = '/usr/local/bin:/usr/bin:/bin';

/** A script's text. Snapshots hold none, since a script may hold secrets. */
export function readScript(machine: Machine, path: string, most = Infinity): Sight<string> {
  const found = machine.locateTyped(path);
  const file = machine.see(found.kind === 'file' ? found.path : path, 'file');
  if (file.state !== 'present') return file;
  const sight = sightOf(() => {
    const { source } = machine.open(file.value);
    const size = Math.min(source.size, most);
    return size > MOST_SCRIPT_BYTES ? null : decodeText(readBytes(source, 0, size, 'text').buffer);
  });
  if (sight.state === 'unseen') return sight;
  if (sight.value !== null) return { state: 'present', value: sight.value };
  return {
    state: 'unseen',
    unseen: unseenAt('not-understood', path, 'it is too large for a script'),
  };
}

/** The last write that may have made or changed what is at `path`. */
export function writeTo(writes: Write[], path: string, isThere: boolean): Write | undefined {
  const normal = posix.normalize(path);
  return writes.findLast((write) => isWithin(write.path, normal) && !(write.isVague && isThere));
}

export class ScriptFiles {
  /** Null where no file may be read, as for pasted text. */
  readonly machine: Machine | null;
  readonly #writes: Write[];

  constructor(machine: Machine | null, writes: Write[]) {
    this.machine = machine;
    this.#writes = writes;
  }

  absolute(path: ShellValue, variables: Variables): ShellValue {
    if (typeof path !== 'string' || path.startsWith('/')) return path;
    const folder = variables.get('PWD') ?? new UnknownValue('depends on the current folder');
    if (typeof folder !== 'string') return folder;
    // `..` cannot be followed on disk from a folder that the script has yet to make.
    if (this.machine?.locateTyped(folder).kind === 'absent') return posix.join(folder, path);
    return `${folder}/${path}`.replace(/\/(\.?\/)+/g, '/');
  }

  locate(path: ShellValue, variables: Variables): Location | UnknownValue {
    const whole = this.absolute(path, variables);
    if (typeof whole !== 'string') return whole;
    if (!this.machine) return new UnknownValue('depends on a file');
    const found = this.machine.locateTyped(whole);
    const unseen = unseenIn(found);
    if (unseen) return new UnknownValue(`depends on ${unseen.what}: ${unseen.reason}`);
    const write = writeTo(this.#writes, whole, found.kind !== 'absent');
    if (!write) return found;
    const why = new UnknownValue(`depends on ${whole}, which line ${write.line} may write`);
    lineOf(why, write.line);
    return why;
  }

  /** The text that an earlier line has written to a file, if it is known. */
  written(path: ShellValue, variables: Variables): string | undefined {
    const whole = this.absolute(path, variables);
    const write = typeof whole === 'string' && writeTo(this.#writes, whole, true);
    return write && write.path === posix.normalize(whole) ? write.text : undefined;
  }

  /** The text of a file, if it is sure what that is when the line is reached. */
  text(path: ShellValue, variables: Variables): string | undefined {
    const written = this.written(path, variables);
    if (written !== undefined) return written;
    const found = this.locate(path, variables);
    if (found instanceof UnknownValue || !this.machine) return undefined;
    const sight = readScript(this.machine, found.path);
    return sight.state === 'present' ? sight.value : undefined;
  }

  isKind(path: ShellValue, kind: Location['kind'], variables: Variables): boolean {
    const found = this.locate(path, variables);
    return !(found instanceof UnknownValue) && found.kind === kind;
  }

  /** As `lookUp`. A shell takes a file that may not be executed only if PATH has no other. */
  lookUpCommand(name: ShellValue, variables: Variables, alsoIn: string[]): Lookup {
    const executable = this.lookUp(name, variables, alsoIn, true);
    return executable.state === 'missing' ? this.lookUp(name, variables, alsoIn) : executable;
  }

  /** Finds a file as a shell does. `alsoIn` are searched after PATH. */
  lookUp(
    name: ShellValue,
    variables: Variables,
    alsoIn: string[] = [],
    onlyExecutable = false,
  ): Lookup {
    if (typeof name !== 'string')
      return { state: 'unknown', subject: 'the word that names it', why: name };
    const folders = name.includes('/')
      ? ['']
      : [...entriesOf(variables.get('PATH') ?? DEFAULT_PATH).map((each) => each || '.'), ...alsoIn];
    for (const folder of folders) {
      if (typeof folder !== 'string') return { state: 'unknown', subject: 'PATH', why: folder };
      const path = this.absolute(folder ? `${folder}/${name}` : name, variables);
      if (typeof path !== 'string')
        return { state: 'unknown', subject: 'the current folder', why: path };
      if (this.written(path, variables)) return { state: 'found', path, real: path };
      // A folder that may not be entered is passed over, as the shell does.
      if (folder && this.machine?.locateTyped(path).kind === 'denied') continue;
      const found = this.locate(path, variables);
      if (found instanceof UnknownValue)
        return { state: 'unknown', subject: 'its file', why: found };
      if (found.kind !== 'file' || (onlyExecutable && found.isExecutable === false)) continue;
      return { state: 'found', path, real: found.path };
    }
    return { state: 'missing' };
  }

  /** The file names that a pattern stands for, or the pattern itself if there are none. */
  matching(pattern: string, variables: Variables): ShellValue[] {
    const unknown = [new UnknownValue('depends on which files there are')];
    let paths = [''];
    for (const [at, part] of pattern.split('/').entries()) {
      const fits = globMatcher(part);
      const next: string[] = [];
      for (const folder of paths.map((path) => (at > 0 ? `${path}/` : ''))) {
        if (!WILDCARD.test(part)) {
          next.push(folder + part);
          continue;
        }
        const found = this.locate(folder || '.', variables);
        if (found instanceof UnknownValue) return unknown;
        const names = this.machine?.readFolder(found.path);
        const isWritten = this.#writes.some(({ path }) => posix.dirname(path) === found.path);
        if (names?.state === 'unseen' || isWritten) return unknown;
        for (const name of names?.state === 'present' ? names.value : []) {
          if (fits(name) && name.startsWith('.') === part.startsWith('.')) next.push(folder + name);
        }
      }
      if (next.length > MOST_MATCHES) return unknown;
      paths = next;
    }
    const there = paths.filter((path) => !this.isKind(path, 'absent', variables));
    return there.length > 0 ? there : [pattern];
  }
}
