// Every link of real CMake projects, predicted from the build folder and then really made.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shellWord } from '../../src-main/base/text.ts';
import { MADE, predicted, realLink } from '../support/real-link.js';
import { linkscopeJson, scratch } from '../support/workbench.js';
import { PROJECTS, cmakeBuild } from './cmake-builds.js';

/** The same links under another linker, as a build log. */
function logWith(links, flags) {
  const file = join(scratch(), 'build.log');
  const lineOf = ({ folder, command }) =>
    `cd ${shellWord(folder)} && ${[...command, ...flags].map(shellWord).join(' ')}\n`;
  fs.writeFileSync(file, links.map(lineOf).join(''));
  return file;
}

const LINKERS = {
  'GNU ld': [],
  'lld 14': ['-fuse-ld=lld'],
  'lld 19': ['-fuse-ld=lld', '-B/usr/lib/llvm-19/bin'],
};

describe.each(Object.keys(PROJECTS))('%s', (name) => {
  test.each(Object.entries(LINKERS))(
    'every link is as %s makes it, with no false error',
    (linker, flags) => {
      const own = linkscopeJson(['link', cmakeBuild(name)]);
      const { links } = flags.length > 0 ? linkscopeJson(['link', logWith(own.links, flags)]) : own;
      const faulted = links.filter(({ findings }) =>
        findings.some(({ severity }) => severity === 'error'),
      );
      console.log(`${name}, ${linker}: ${links.length} links, ${faulted.length} with an error`);
      expect(links.length).toBeGreaterThan(2);
      for (const link of links) {
        const real = realLink(link.command, link.folder);
        expect(real, link.output).toMatchObject(predicted(link));
        if (!faulted.includes(link) || real.outcome === 'fails') continue;
        expect(spawnSync(MADE, { encoding: 'utf8' }).stderr, link.output).toContain('SIGSEGV');
      }
    },
  );
});
