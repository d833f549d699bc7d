// The output of `make VERBOSE=1` or `ninja -v`, or any text with commands in it.
import { basename } from 'node:path';
import { unseenAt } from '../../../base/unseen.ts';
import { withoutSoVersion } from '../../../facts/library-names.ts';
import type { Machine } from '../../../machine/machine.ts';
import type { LinkCommand } from '../../../model/link-command.ts';
import { isFile, tidyPath, under } from '../files.ts';
import { logLines, type LogLine } from './log-lines.ts';
import { announcedBy, possibleLinkIn } from './looks-like-link.ts';
import { ShellReader, outputOf, type Build } from './shell-links.ts';

const FROM_LIBTOOL = /^libtool: \w+: /;
const LINKER_ERROR = /^\S*\b(ld(\.\w+)?|collect2|mold|nvlink)\b.*:|undefined reference/;
const NO_SUCH_FILE = /(cannot (find|open)|error:) .*No such file/;

/** CMake announces libx.so, and makes libx.so.1.2. */
const outputName = (command: LinkCommand) => withoutSoVersion(basename(outputOf(command)));

/**
 * `# gcc ...` is a comment in a script, and root's prompt in a paste. It is taken for a command if
 * the linker answers it, or if the text is no script and has no other link.
 */
function withRootPrompts(log: string) {
  const lines = [...logLines(log)];
  const afterMark = ({ text }: LogLine) => /^# +(.*)/.exec(text)?.[1];
  const isMarkedLink = (line: LogLine) => possibleLinkIn(afterMark(line) ?? '') !== null;
  if (log.startsWith('#!') || !lines.some(isMarkedLink)) return { lines, doubtful: [] };
  const isPaste =
    lines.some((line, at) => isMarkedLink(line) && LINKER_ERROR.test(lines[at + 1]?.text ?? '')) ||
    !lines.some(({ text }) => possibleLinkIn(text));
  if (!isPaste) return { lines, doubtful: lines.filter(isMarkedLink) };
  return {
    lines: lines.map((line) => ({ ...line, text: afterMark(line) ?? line.text })),
    doubtful: [],
  };
}

/** Whether a link's output is there, or the log says that it was built or removes it. */
function madeLinksIn(machine: Machine, log: string, { removed }: Build) {
  const built = new Set(log.match(/(?<=Built target )\S+/g));
  const hasLackedFile = NO_SUCH_FILE.test(log);
  return (link: LinkCommand) => {
    const output = tidyPath(machine, under(link.folder, outputOf(link)));
    const target = outputName(link).replace(/^lib(.*)\.so$/, '$1');
    const isMade = isFile(machine, output) || removed.includes(output) || built.has(target);
    return isMade && !hasLackedFile;
  };
}

/** `file` is what messages call the log, and `folder` is where its first command ran. */
export function readBuildLog(machine: Machine, file: string, folder: string, log: string): Build {
  const reader = new ShellReader(machine, folder);
  const announced: LinkCommand[] = [];
  // libtool prints the commands that it makes of its own line, unless it is told to be silent.
  const showsLibtoolsLinks = /libtool: (re)?link: /.test(log);
  const { lines, doubtful } = withRootPrompts(log);
  for (const { text, number } of doubtful) {
    const reason = "it may be a comment, or a link behind root's prompt";
    const remedy = 'Remove the # or the line.';
    const unread = unseenAt('not-understood', `${file}:${number}`, reason, remedy);
    announced.push({ words: text.split(/\s+/).slice(1), folder, driver: null, unread });
  }
  for (const { text, number } of lines) {
    const place = `${file}:${number}`;
    const output = announcedBy(text);
    if (output) {
      const reason = `it announces the link of ${output}, and the log does not show that command`;
      const remedy = 'Build with `make VERBOSE=1`, `make V=1` or `ninja -v`.';
      const unread = unseenAt('not-understood', place, reason, remedy);
      announced.push({ words: ['...', '-o', output], folder, driver: null, unread });
    } else if (
      !reader.folders.read(text) &&
      !(showsLibtoolsLinks && /--mode=(re)?link/.test(text))
    ) {
      reader.readLine(text.replace(FROM_LIBTOOL, ''), place);
    }
  }
  // A tool that reports a failed command often quotes it again.
  const { links } = reader.build;
  const read = new Set(links.filter(({ unread }) => !unread).map(outputName));
  const shown = links.filter((link) => !link.unread || !read.has(outputName(link)));
  const named = new Set(shown.map(outputName));
  const hidden = announced.filter((link) => shown.length > 0 && !named.has(outputName(link)));
  const wasMade = madeLinksIn(machine, log, reader.build);
  const all = [...shown.map((link) => ({ ...link, wasMade: wasMade(link) })), ...hidden];
  return { ...reader.build, links: all };
}
