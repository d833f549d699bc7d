// The JSON that a snapshot stores. Any change but an optional field is a new format version.
import * as v from 'valibot';
import { EnvironmentSchema, TargetSchema, UnseenSchema } from '../model/environment.ts';
import { RecordingSchema } from '../model/recording.ts';

const names = v.array(v.string());

/** Raised when a check comes to read more. upgrade.ts says what the earlier snapshots lack. */
export const REVISION = 3;

export const HeaderSchema = v.object({
  revision: v.optional(v.number(), 1),
  roots: names,
  sysroot: v.string(),
  cwd: v.string(),
  cpu: v.object({
    architecture: v.string(),
    platform: v.string(),
    levels: v.pipe(names, v.maxLength(16)),
    /** Every combination of these is a subdirectory to try. */
    legacy: v.pipe(names, v.maxLength(4)),
  }),
  kernel: v.optional(v.string()),
  environment: EnvironmentSchema,
  target: TargetSchema,
  /** The process that it was taken of, if that was a real one. */
  recording: v.optional(RecordingSchema),
});
export type SnapshotHeader = v.InferOutput<typeof HeaderSchema>;

export const EntrySchema = v.variant('kind', [
  v.object({
    kind: v.literal('file'),
    identity: v.string(),
    setId: v.boolean(),
    isExecutable: v.optional(v.boolean()),
  }),
  v.object({ kind: v.literal('link'), target: v.pipe(v.string(), v.maxLength(4096)) }),
  v.object({ kind: v.picklist(['directory', 'special', 'absent', 'denied']) }),
  v.object({ kind: v.literal('unseen'), unseen: UnseenSchema }),
]);

/** Refuses `.`, `..` and slashes, which would make a walk endless. */
export const ListingSchema = v.array(v.pipe(v.string(), v.regex(/^(?!\.\.?$)[^/]+$/)));

/** What a probe gave, or why it failed. With `unseen`, the failure says nothing about the file. */
export const factSchema = <T>(value: v.GenericSchema<T>) =>
  v.union([
    v.object({ failure: v.string(), unseen: v.optional(UnseenSchema) }),
    v.object({ value }),
  ]);

/** The one fact that every opened file has. */
export const FILE_FACT = 'file';
export const FileSchema = v.object({
  size: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
  format: v.picklist(['elf', 'archive', 'script', 'other']),
});

export const ExtentSchema = v.object({ start: v.number(), deflated: v.instance(Buffer) });
