// What was seen of real processes: by `linkscope record`, in an LD_DEBUG log, or under /proc. A
// recording file and a snapshot store it as JSON, so any change here but a new optional field is a
// new format version.
import * as v from 'valibot';
import { UnseenSchema } from './environment.ts';
import { RECORDING_FORMAT } from './run.ts';

const Text = v.pipe(v.string(), v.maxLength(65_536));
const list = <T extends v.GenericSchema>(item: T) => v.pipe(v.array(item), v.maxLength(65_536));

const ObservedFileSchema = v.object({
  /** What the loader was asked for. */
  name: Text,
  found: v.boolean(),
  /** Null if it was not found, or if the log does not say where. */
  path: v.nullable(Text),
  /** Null if it is not known whether start-up or a dlopen loaded it. */
  atStartup: v.nullable(v.boolean()),
});

const ObservedCallSchema = v.object({
  name: Text,
  caller: v.nullable(Text),
  global: v.boolean(),
  deepbind: v.boolean(),
  lazy: v.boolean(),
  /** `failed`: the library was there, but could not be loaded. */
  outcome: v.picklist(['loaded', 'failed', 'not-found']),
  error: v.nullable(Text),
  /** The libraries that dlclose unloaded between this call and the next. */
  thenClosed: list(Text),
});

const ObservedBindingsSchema = v.object({ from: Text, to: Text, symbols: v.array(Text) });

/** ld.so's log holds no exit status, so this is all that is known of how a process ended. */
const ObservedEndSchema = v.object({
  /** `command`: the recording's `ending` is its own. `exec`: it went on as another program. */
  kind: v.picklist(['command', 'exec', 'unknown']),
  /** No other step of the job was still running after it. Launchers and system tools are no steps. */
  isLastStep: v.boolean(),
  /** The log ends with the loader failing to start it, or to bind a function that it called. */
  isLoaderError: v.boolean(),
});

const ObservedProcessSchema = v.object({
  pids: list(v.number()),
  /** Its argv[0], which is all that the loader's log says of the program. Never a title. */
  invokedAs: Text,
  program: v.nullable(Text),
  /** The symlink to the program by which it was started, such as a venv's `bin/python`. */
  symlink: v.optional(Text),
  cwd: v.nullable(Text),
  /** Null where the variable's value is not known. */
  libraryPath: v.nullable(list(Text)),
  preload: v.nullable(list(Text)),
  /** Whether the loader got through start-up. */
  started: v.boolean(),
  files: list(ObservedFileSchema),
  calls: list(ObservedCallSchema),
  bindings: v.array(ObservedBindingsSchema),
  /** What the source of these facts shows. The rest has to be inferred. */
  shows: v.object({
    program: v.boolean(),
    order: v.boolean(),
    calls: v.boolean(),
    flags: v.boolean(),
    laziness: v.boolean(),
  }),
  /** Sentences: what limits these facts. */
  remarks: list(Text),
  /** Only `linkscope record` gives it. */
  end: v.optional(ObservedEndSchema),
  unseen: v.optional(list(UnseenSchema)),
  /** The `mpirun` that started it, where the recording no longer holds that process. */
  launcher: v.optional(Text),
});

/** The machine's GPUs and driver, and the variables that choose among them: `Gpus` in machine/gpus.ts. */
const GpusSchema = v.object({
  nvidia: list(v.object({ model: Text, uuid: v.nullable(Text) })),
  driver: v.nullable(Text),
  amd: list(Text),
  variables: v.record(Text, Text),
});

export const RecordingSchema = v.object({
  format: v.literal(RECORDING_FORMAT),
  version: v.literal(1),
  origin: v.picklist(['record', 'log', 'live']),
  /** How the command ended; null if that is not known. */
  ending: v.nullable(v.object({ code: v.nullable(v.number()), signal: v.nullable(Text) })),
  processes: v.pipe(list(ObservedProcessSchema), v.minLength(1)),
  /** The size and time of each file at the end of the run, by real path. */
  stamps: v.record(Text, Text),
  /** Absent in a log, and in a recording of the first release. */
  gpus: v.optional(GpusSchema),
});

export type ObservedFile = v.InferOutput<typeof ObservedFileSchema>;
export type ObservedCall = v.InferOutput<typeof ObservedCallSchema>;
export type ObservedProcess = v.InferOutput<typeof ObservedProcessSchema>;
export type Recording = v.InferOutput<typeof RecordingSchema>;
