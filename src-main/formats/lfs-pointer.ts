// The few lines of text that a clone holds in place of a large file, until Git LFS fetches it.
import * as v from 'valibot';
import type { Binary, Probe } from './binary.ts';

const LARGEST_POINTER = 1023;

export const startsAsLfsPointer = (text: string) =>
  /^version \S+\/spec\/v1\r?\n(oid|ext-)/.test(text);

const IS_POINTER: Probe<boolean> = {
  id: 'lfs-pointer',
  schema: v.boolean(),
  run: ({ source }) => startsAsLfsPointer(source.read(0, source.size).toString('latin1')),
};

export const isLfsPointer = (binary: Binary) =>
  binary.format === 'other' && binary.source.size <= LARGEST_POINTER && binary.probe(IS_POINTER);
