import fs from 'node:fs';
import { Command } from 'commander';
import { version } from '../../package.json';
import { InputError, attempt, reading } from '../base/errors.ts';
import { diskTree } from '../machine/disk-tree.ts';
import type { ProcessOptions } from './options.ts';
import { remark } from './output.ts';
import { withProcessOptions } from './usage.ts';
import { startWaiting } from './waiting.ts';

interface CommandModule {
  run(...argumentsThenOptions: unknown[]): void | Promise<void>;
}

// Each command is a folder. Its `usage.ts` is always loaded, for the help; its `run.ts` only on use,
// since most of a short command's time would otherwise go to reading the code of the others.
const usages = import.meta.glob<{ declare(linkscope: Command): Command }>('./commands/*/usage.ts', {
  eager: true,
});
const modules = import.meta.glob<CommandModule>('./commands/*/run.ts');

const PATH_OPTIONS = [
  'sysroot',
  'image',
  'snapshot',
  'recording',
  'baseline',
  'env',
  'db',
  'output',
];
const TAKE_ANY_TEXT = ['search', 'record', 'explain', 'link'];

/** These leave the terminal to a window, a server or the user's own command. */
const RUN_ON = ['open', 'serve', 'record'];

/** An unset shell variable must not turn `"$APP"` into this folder, or `"$ROOT"` into this machine. */
function refuseEmptyValues(command: Command): void {
  const options = command.opts();
  const flag = PATH_OPTIONS.find((name) => options[name] === '');
  if (flag) command.error(`--${flag} is given an empty path`);
  if (!TAKE_ANY_TEXT.includes(command.name()) && command.args.includes(''))
    command.error('an argument is empty');
}

/** The shell parser takes long to load, so only a command that was given such a file loads it. */
async function withSavedEnvironments(
  options: ProcessOptions & { envA?: string; envB?: string },
  typed: string[],
) {
  const files = [options.env, options.envA, options.envB].filter((file) => file !== undefined);
  if (files.length === 0) return options;
  const { savedEnvironments } = await import('./saved-environments.ts');
  return { ...options, saved: savedEnvironments(files, typed, options.inheritEnv) };
}

/** A cheap first look, so that naming a program or a folder loads no reader of images. */
function mayBePacked(path: string): boolean {
  const format = attempt(() =>
    reading(path, () => fs.statSync(path).isFile() && diskTree.open(path).format),
  );
  return format === 'other' || format === 'script';
}

/** The command's arguments and options, where an image or a package may stand for its list of paths. */
async function withPacked(command: Command, options: ProcessOptions): Promise<unknown[]> {
  const args = command.processedArgs as unknown[];
  const { image, bind, nv, sysroot, snapshot } = options;
  const takesImage = command.options.some(({ long }) => long === '--bind');
  const last = args.at(-1);
  const takesPaths = Array.isArray(last) && !TAKE_ANY_TEXT.includes(command.name());
  const paths = takesPaths ? (last as string[]) : command.args;
  const mayName = (sysroot ?? snapshot) === undefined && !TAKE_ANY_TEXT.includes(command.name());
  if (!takesImage || !((image ?? bind ?? nv) || (mayName && paths.some(mayBePacked))))
    return [...args, options];
  const found = (await import('./packed.ts')).packedOf(options, paths);
  if (takesPaths) return [...args.slice(0, -1), found.paths, { ...options, packed: found.packed }];
  if (found.packed && 'image' in found.packed && found.paths !== paths) {
    throw new InputError(
      paths[0] ?? '',
      'it is an image; name a program in it, and the image with --image',
    );
  }
  const named = args.map((arg) => found.paths[paths.findIndex((path) => path === arg)] ?? arg);
  return [...named, { ...options, packed: found.packed }];
}

/**
 * Calls `run(...arguments, options)` of `commands/NAME/run.ts`. Node is then left to end by itself:
 * `process.exit()` can wait for ever on a compiler thread (nodejs/node#54918).
 */
function runs(command: Command, name = command.name()): Command {
  return command.action(async () => {
    refuseEmptyValues(command);
    const readsInput = process.argv.includes('-');
    if (!RUN_ON.includes(name) && !readsInput) startWaiting(`linkscope ${name}`);
    const module = await modules[`./commands/${name}/run.ts`]?.();
    const options = await withSavedEnvironments(command.opts(), command.args);
    await module?.run(...(await withPacked(command, options)));
  });
}

/** Only the help needs every command. One that is named first is declared alone, which is quicker. */
function usagesFor([first]: string[]) {
  const named = usages[`./commands/${first}/usage.ts`];
  return named ? [named] : Object.values(usages);
}

export function declareCommands(args: string[]): Command {
  const linkscope = new Command('linkscope')
    .description('Load order, symbol winners and device code, without running the program.')
    .version(version)
    .helpCommand(true)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: (text) => remark(text.trim().replace('error: ', '').replace('\n', ' ')),
    })
    .argument('[PATH...]', 'open the window on folders, a program or a snapshot');
  for (const { declare } of usagesFor(args)) runs(declare(linkscope));
  return runs(withProcessOptions(linkscope), 'open');
}
