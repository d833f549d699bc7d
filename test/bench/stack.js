// Writes a tree the size of a whole software stack. Its names are those of the system's own
// libraries, in runs as they lie there, each moved into the namespace of an invented package: so
// their lengths, their share of C++ and their letters are real, and the files are all different.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';

/** Symbols in each of ten files: 500 on average, of which a tenth are needed from elsewhere. */
const SIZES = [30, 60, 80, 110, 150, 220, 350, 500, 1000, 2500];
const SYLLABLES = 'ba co da fe gi hu ka lo mi ne po qu ra si tu ve wo xe yu zo'.split(' ');

export function packageName(file) {
  const digits = [...file.toString(SYLLABLES.length).padStart(4, '0')];
  return digits.map((digit) => SYLLABLES[parseInt(digit, SYLLABLES.length)]).join('');
}

function inPackage(name, owner) {
  if (!name.startsWith('_Z')) return `${owner}_${name.replace(/^_*[a-z]+_/i, '')}`;
  const [lead, start, length] = /^(_Z(?:T[VIS])?(?:NK?)?)(\d+)/.exec(name) ?? [];
  return lead ? start + owner.length + owner + name.slice(lead.length + Number(length)) : name;
}

/** The least that nm and readelf take for a shared object with these dynamic symbols. */
function sharedObject(needed, defined) {
  const names = [...needed, ...defined];
  const strings = Buffer.from(`\0${names.join('\0')}\0`);
  const [dynamicAt, sectionsAt, symbolsAt] = [176, 256, 512];
  const stringsAt = symbolsAt + 24 * (names.length + 1);
  const size = stringsAt + strings.length;
  const file = Buffer.concat([Buffer.alloc(stringsAt), strings]);
  const put = (at, ...words) => words.forEach((word, n) => file.writeUInt32LE(word, at + 4 * n));
  const wide = (...values) => values.flatMap((value) => [value, 0]);
  const halves = (low, high) => low + high * 0x10000;

  put(0, 0x464c457f, 0x010102, 0, 0, halves(3, 62), 1, ...wide(0, 64, sectionsAt));
  put(52, halves(64, 56), halves(2, 64), halves(4, 2));
  put(64, 1, 6, ...wide(0, 0, 0, size, size, 4096));
  put(120, 2, 6, ...wide(dynamicAt, dynamicAt, dynamicAt, 80, 80, 8));
  put(dynamicAt, ...wide(5, stringsAt, 6, symbolsAt, 10, strings.length, 11, 24));
  const symbolBytes = stringsAt - symbolsAt;
  put(sectionsAt + 64, 0, 11, ...wide(2, symbolsAt, symbolsAt, symbolBytes), 2, 1, ...wide(8, 24));
  put(sectionsAt + 128, 0, 3, ...wide(2, stringsAt, stringsAt, strings.length), 0, 0, 1);
  put(sectionsAt + 192, 0, 1, ...wide(6, 0, 0, 16), 0, 0, 1);
  let nameAt = 1;
  names.forEach((name, at) => {
    put(symbolsAt + 24 * (at + 1), nameAt, halves(0x12, at < needed.length ? 0 : 3));
    nameAt += Buffer.byteLength(name) + 1;
  });
  return file;
}

function cycleOf(libraries, which) {
  const options = { encoding: 'utf8', maxBuffer: 1 << 30, stdio: ['ignore', 'pipe', 'ignore'] };
  const flags = ['-D', '--just-symbols', '--without-symbol-versions', '--no-sort', which];
  const names = execFileSync('nm', [...flags, ...libraries], options)
    .split('\n')
    .filter(Boolean);
  let next = 0;
  return (length) => Array.from({ length }, () => names[next++ % names.length]);
}

/** The first tenth of the files goes in `folder/tenth`, the others in `folder/rest`. */
export function writeStack(folder, files, libraries) {
  const takeDefined = cycleOf(libraries, '--defined-only');
  const takeNeeded = cycleOf(libraries, '--undefined-only');
  for (let file = 0; file < files; file++) {
    const owner = packageName(file);
    const size = SIZES[file % SIZES.length];
    const defined = takeDefined(size * 0.9).map((name) => inPackage(name, owner));
    // Known names for the searches: one in C and one in C++ that no other file has.
    defined.splice(0, 2, `${owner}_create_context`, `_ZN8${owner}6Solver8assembleERKSs`);
    const parent = join(folder, file < files / 10 ? 'tenth' : 'rest', owner.slice(0, 6));
    fs.mkdirSync(parent, { recursive: true });
    fs.writeFileSync(join(parent, `lib${owner}.so`), sharedObject(takeNeeded(size / 10), defined));
  }
  execFileSync('sync', ['--file-system', folder]);
}
