import { expect, test } from 'vitest';
import { differencesFromCxxFilt } from '../support/cxxfilt.js';
import { fileIn, stack } from './stacks.js';

test.each([
  ['lammps', 'lib/liblammps.so'],
  ['torch', 'lib/libtorch_cpu.so'],
])("under 0.2% of the C++ names in %s's %s differ from c++filt's", (name, file) => {
  const { compared, different } = differencesFromCxxFilt(fileIn(stack(name), file));
  console.log(`${file}: ${different.length} of ${compared} names differ`);
  expect(different.length / compared).toBeLessThan(0.002);
});
