// A site's settings: one file that a centre installs, so that its users need no options.
import fs from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import * as v from 'valibot';
import { checkTarget } from '../analysis/device/launch/target.ts';
import { InputError, attempt, reasonOf, unseenAfter } from '../base/errors.ts';
import { readText } from '../base/read-text.ts';
import { configFolder } from '../base/user-folders.ts';
import { checkHwcaps } from '../machine/cpu.ts';

const FILE_NAME = 'site.json';
const MOST_BYTES = 1 << 20;

const PartitionSchema = v.strictObject({
  gpu: v.optional(v.string()),
  driver: v.optional(v.string()),
  hwcaps: v.optional(v.array(v.string())),
});

const SettingsSchema = v.strictObject({
  index: v.optional(v.string()),
  partitions: v.optional(v.record(v.string(), PartitionSchema)),
  defaultPartition: v.optional(v.string()),
  ignore: v.optional(v.array(v.string())),
  moduleSeconds: v.optional(v.pipe(v.number(), v.minValue(0.1), v.maxValue(3600))),
});

export type SiteSettings = v.InferOutput<typeof SettingsSchema> & {
  /** The files that were read, each with its own `ignore`. */
  files: { path: string; ignore: string[] }[];
};

export const NO_SETTINGS: SiteSettings = { files: [] };

/** The least important first. */
function settingsFiles(): string[] {
  const shared = (process.env.XDG_CONFIG_DIRS || '/etc/xdg').split(':').filter(isAbsolute);
  const own = attempt(configFolder);
  const folders = [
    ...shared.reverse().map((folder) => join(folder, 'linkscope')),
    ...(typeof own === 'string' ? [own] : []),
  ];
  return folders.map((folder) => join(folder, FILE_NAME)).filter(mayBeThere);
}

/** A file that cannot be looked at is then refused by name, and is not taken for absent. */
function mayBeThere(path: string): boolean {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return unseenAfter(path, error)?.cause === 'unreadable';
  }
}

function problemIn(issue: v.BaseIssue<unknown>): string {
  const key = v.getDotPath(issue);
  if (issue.expected === 'never') return `"${key}" is no setting`;
  return `${key ? `"${key}"` : 'it'} should be ${issue.expected}, and is ${issue.received}`;
}

function readSettings(path: string) {
  const refusal = (problem: string) => new InputError(path, `bad settings: ${problem}`);
  const text = readText(path, MOST_BYTES);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw refusal(`not valid JSON: ${reasonOf(error)}`);
  }
  if (Array.isArray(json)) throw refusal('it should be an object, and is a list');
  const { success, output, issues } = v.safeParse(SettingsSchema, json);
  if (!success) throw refusal(problemIn(issues[0]));
  for (const [name, { gpu = null, driver = null, hwcaps = [] }] of Object.entries(
    output.partitions ?? {},
  )) {
    const error = attempt(() => [checkTarget({ gpu, driver }), checkHwcaps(hwcaps)]);
    if (error instanceof InputError) throw refusal(`partition ${name}: ${error.message}`);
  }
  return output.index === undefined
    ? output
    : { ...output, index: resolve(dirname(path), output.index) };
}

/** A user's own file overrides the site's, key by key and partition by partition. */
export function siteSettings(): SiteSettings {
  let settings = NO_SETTINGS;
  for (const path of settingsFiles()) {
    const own = readSettings(path);
    const files = [...settings.files, { path, ignore: own.ignore ?? [] }];
    settings = {
      ...settings,
      ...own,
      partitions: { ...settings.partitions, ...own.partitions },
      files,
    };
  }
  const { defaultPartition, partitions = {}, files } = settings;
  if (defaultPartition !== undefined && !Object.hasOwn(partitions, defaultPartition)) {
    const path = files.at(-1)?.path ?? FILE_NAME;
    throw new InputError(
      path,
      `bad settings: "defaultPartition" names ${defaultPartition}, which is not among "partitions"`,
    );
  }
  return settings;
}

/** The path of the site's index, if it names one that is there. */
export function sharedIndexOf({ index }: SiteSettings): string | undefined {
  return index !== undefined && fs.existsSync(index) ? index : undefined;
}
