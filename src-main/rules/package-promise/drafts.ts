import { basename } from 'node:path';
import type { PackagedFile } from '../../analysis/packages/contents.ts';
import { distinct } from '../../base/collections.ts';
import { listed } from '../../base/text.ts';
import type { PackageFile } from '../../machine/file-tree.ts';
import type { PackagePromiseCause } from '../../model/causes/shipping.ts';
import type { Draft } from '../rule.ts';

export type OwnDraft = Draft<PackagePromiseCause>;

type Details<Cause> = Cause extends unknown ? Omit<Cause, 'archive' | 'package' | 'files'> : never;
type Words = Pick<OwnDraft, 'severity' | 'message' | 'symptom' | 'evidence' | 'fix'> &
  Partial<OwnDraft>;

const MOST_FILES_SHOWN = 12;

export const namesOfFiles = (files: PackagedFile[]) =>
  listed(distinct(files.map(({ foundAt }) => basename(foundAt))), 1);

/** A file's path as its package's author knows it. */
export const pathInPackage = (archive: PackageFile, path: string) =>
  path.replace(`${archive.path}/`, '').replace(/lib\/python[\d.]+\/site-packages\//, '');

export function draftAbout(
  archive: PackageFile,
  files: PackagedFile[],
  details: Details<PackagePromiseCause>,
  words: Words,
): OwnDraft {
  const paths = files.map(({ path }) => path);
  return {
    cause: { ...details, archive: archive.path, package: archive.name, files: paths },
    certainty: 'certain',
    commands: [],
    symbols: [],
    objects: paths,
    ...words,
    evidence: words.evidence.slice(0, MOST_FILES_SHOWN),
  };
}
