import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { findRuntime, installRuntime } from '../../resources/runtimes/cache.js';
import { highest, highestNeeded } from '../support/version-tags.js';
import { linkscopeJson, output, scratch } from '../support/workbench.js';

const WHEELS = {
  cryptography: '51.0.1',
  h5py: '3.16.0',
  kiwisolver: '1.5.1',
  lxml: '6.2.1',
  numpy: '2.4.6',
  pillow: '13.0.0',
  psycopg2_binary: '2.9.13',
  pyzmq: '27.3.0',
  scikit_learn: '1.9.1',
  xgboost_cpu: '3.2.0',
};

let home;
beforeAll(() => {
  const download = (folder) => {
    const pip = (...args) => output(join(folder, 'bin/pip'), '--quiet', ...args);
    const releases = Object.entries(WHEELS).map(([name, version]) => `${name}==${version}`);
    output('python3', '-m', 'venv', folder);
    pip('install', 'auditwheel==6.8.2');
    pip('download', '--no-deps', '--only-binary=:all:', '-d', join(folder, 'wheels'), ...releases);
  };
  home = findRuntime('field-wheels') ?? installRuntime('field-wheels', download);
});

test.each(Object.keys(WHEELS))('%s needs what auditwheel and readelf say', (name) => {
  const [wheel] = fs.globSync(join(home, 'wheels', `${name}-*.whl`));
  const tree = scratch();
  output('python3', '-m', 'zipfile', '-e', wheel, tree);
  const { glibc, glibcxx, cxxabi, files } = linkscopeJson(['requires', tree]);

  const elfFiles = fs
    .globSync(join(tree, '**/*.so*'))
    .filter((path) => fs.readFileSync(path).subarray(1, 4).toString() === 'ELF');
  expect(files.toSorted()).toEqual(elfFiles.sort());

  const audit = output(join(home, 'bin/python'), '-m', 'auditwheel', 'show', wheel);
  const audited = (tag) =>
    highest([...audit.matchAll(new RegExp(`'${tag}_([\\d.]+)'`, 'g'))].map(([, each]) => each));
  const tags = ['GLIBC', 'GLIBCXX', 'CXXABI'];
  expect(glibc).not.toBeNull();
  expect([glibc, glibcxx, cxxabi]).toEqual(tags.map((tag) => highestNeeded(tag, elfFiles)));
  expect([glibc, glibcxx, cxxabi]).toEqual(tags.map(audited));
});
