// Seeded random objects, archives and libraries, linked for real by each linker.
// For a longer run: LINK_RUNS=2000 LINK_SEED=7 npm test -- random-links --testTimeout 0
import fs from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { checkedLink } from '../../src-main/app/links.ts';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED } from '../../src-main/model/environment.ts';
import { linkView } from '../../src-main/report/views/link-view.ts';
import { predicted, realLink } from '../support/real-link.js';
import { build, scratch } from '../support/workbench.js';

const RUNS = Number(process.env.LINK_RUNS ?? 60);
const SEED = Number(process.env.LINK_SEED ?? 1);
const LINES_PER_SET = 15;
const NAMES = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'].map((letter) => `sym_${letter}`);
const LIBRARIES = ['p', 'q', 'r', 's', 't', 'u'];

const often = (weight, value) => ({ weight, arbitrary: fc.constant(value) });
const roleAmong = (...more) =>
  fc.oneof(often(22, null), often(4, 'uses'), often(4, 'defines'), ...more);
/** The last name is a COMMON block, which no compiler makes weak. */
const unit = fc.tuple(
  ...NAMES.slice(1).map(() => roleAmong(often(1, 'uses weakly'), often(2, 'defines weakly'))),
  roleAmong(often(5, 'common')),
);
const library = fc.record({
  kinds: fc.constantFrom(['a'], ['a'], ['so'], ['a', 'so']),
  units: fc.array(unit, { minLength: 1, maxLength: 4 }),
  /** For a shared library: whether it is linked against the shared one before it. */
  needsEarlier: fc.boolean(),
});
const fileSet = fc.record({
  objects: fc.tuple(unit, unit),
  libraries: fc.tuple(...LIBRARIES.map(() => library)),
});

const named = fc.constantFrom(...LIBRARIES.map((name) => `-l${name}`));
const between = (open, inner, close) =>
  inner.map((words) => [`-Wl,${open}`, words, `-Wl,${close}`]);
const piece = fc.oneof(
  { weight: 14, arbitrary: named },
  fc.constantFrom('-Wl,--as-needed', '-Wl,--no-as-needed'),
  fc.constantFrom(...NAMES.map((name) => `-Wl,-u,${name}`)),
  between('--start-group', fc.array(named, { minLength: 2, maxLength: 3 }), '--end-group'),
  between('--whole-archive', named, '--no-whole-archive'),
  between('-Bstatic', named, '-Bdynamic'),
);
const line = fc.record({
  flags: fc.constantFrom([], [], ['-no-pie'], ['-shared'], ['-shared', '-Wl,-z,defs']),
  pieces: fc.array(piece, { minLength: 3, maxLength: 9 }),
  secondObjectAt: fc.nat(12),
});

function assembly(roles, own) {
  const variable = (name, binding) =>
    `.${binding} ${name}; .type ${name},@object; .size ${name},8; ${name}: .quad 1`;
  const statements = {
    uses: (name) => `.quad ${name}`,
    'uses weakly': (name) => `.weak ${name}; .quad ${name}`,
    defines: (name) => variable(name, 'globl'),
    'defines weakly': (name) => variable(name, 'weak'),
    common: (name) => `.comm ${name},8,8`,
  };
  const data = roles.flatMap((each, at) => statements[each]?.(NAMES[at]) ?? []);
  const head = ['.section .note.GNU-stack,"",@progbits', '.text', `.globl ${own}; ${own}: ret`];
  return [...head, '.data', ...data, ''].join('\n');
}

function buildSet({ objects, libraries }) {
  const dir = scratch();
  const assemble = (name, roles) => {
    fs.writeFileSync(join(dir, `${name}.s`), assembly(roles, name));
    return `as ${name}.s -o ${name}.o`;
  };
  const script = [assemble('main', objects[0]), assemble('second', objects[1])];
  let earlier = '';
  for (const [at, { kinds, units, needsEarlier }] of libraries.entries()) {
    const name = `lib${LIBRARIES[at]}`;
    script.push(...units.map((roles, member) => assemble(`${name}${member}`, roles)));
    if (kinds.includes('a')) script.push(`ar rcs ${name}.a ${name}?.o`);
    if (!kinds.includes('so')) continue;
    const options = `-z muldefs -soname ${name}.so -rpath '$ORIGIN' ${needsEarlier ? earlier : ''}`;
    script.push(`ld -shared ${name}?.o ${options} -o ${name}.so`);
    earlier = `${name}.so`;
  }
  return build(script.join('\n'), dir);
}

function wordsOf(linker, { flags, pieces, secondObjectAt }) {
  const inputs = secondObjectAt > 9 ? pieces : pieces.toSpliced(secondObjectAt, 0, 'second.o');
  return ['gcc', `-fuse-ld=${linker}`, ...flags, '-L.', 'main.o', ...inputs.flat(2)];
}

const brief = (link) => Object.values(link).flat().join(' ');

let cases;

beforeAll(async () => {
  const sets = await fc.sample(fileSet, { seed: SEED, numRuns: Math.ceil(RUNS / LINES_PER_SET) });
  const folders = sets.map(buildSet);
  const lines = await fc.sample(line, { seed: SEED, numRuns: RUNS });
  cases = lines.map((each, at) => ({
    line: each,
    folder: folders[Math.floor(at / LINES_PER_SET)],
  }));
});

describe.each(['bfd', 'lld', 'gold', 'mold'])('%s', (linker) => {
  test('the outcome, the members and the needs are as predicted, and each corrected line links', () => {
    const setting = { machine: liveMachine(), catalog: EMPTY_CATALOG, environment: AS_LINKED };
    const differences = [];
    const outcomes = new Set();
    for (const { line, folder } of cases) {
      const words = wordsOf(linker, line);
      const view = linkView(checkedLink(setting, { words, folder, driver: null }));
      const { stderr, ...real } = realLink(words, folder, linker);
      const ours = predicted(view);
      const errors = view.findings.filter(
        ({ rule, severity }) => rule.startsWith('link-') && severity === 'error',
      );
      const command = `cd ${folder} && ${words.join(' ')}`;
      outcomes.add(real.outcome);
      if (brief(ours) !== brief(real) || errors.length > 0 !== (real.outcome === 'fails')) {
        const said = stderr?.split('\n').slice(0, 2).join(' ') ?? '';
        differences.push(
          `${command}\n  ours ${brief(ours)} ${errors[0]?.message ?? ''}\n  real ${brief(real)} ${said}`,
        );
      }
      const corrected =
        errors.length === 1 && errors[0].rule !== 'link-input-missing' && errors[0].correctedLine;
      if (corrected && realLink(corrected, folder, linker).outcome === 'fails') {
        differences.push(`${command}\n  is not cured by ${corrected.join(' ')}`);
      }
    }
    expect(differences).toEqual([]);
    expect([...outcomes].sort()).toEqual(['fails', 'succeeds']);
  });
});
