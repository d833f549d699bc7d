import { output } from './workbench.js';

const byNumbers = new Intl.Collator('en', { numeric: true }).compare;

export const highest = (releases) => releases.toSorted(byNumbers).at(-1) ?? null;

/** The highest release with this tag that readelf says the files need; null if they need none. */
export function highestNeeded(tag, files) {
  const releases = files.flatMap((file) => {
    const [, needs = ''] = output('readelf', '-VW', file).split('Version needs section');
    return [...needs.matchAll(new RegExp(`Name: ${tag}_([\\d.]+) `, 'g'))].map(([, each]) => each);
  });
  return highest(releases);
}
