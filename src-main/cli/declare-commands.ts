import { Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { remark } from './output.ts';

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

function positiveInteger(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(value);
}

interface CommandModule {
  run(...argumentsThenOptions: unknown[]): void | Promise<void>;
}

// Loaded on use: most of a short command's time is otherwise spent reading the others.
const modules = import.meta.glob<CommandModule>('./commands/*.ts');

/** An unset shell variable must not turn `"$APP"` into this folder, or `"$ROOT"` into this machine. */
function refuseEmptyValues(command: Command): void {
  const options = command.opts();
  const flag = ['sysroot', 'snapshot', 'env', 'db', 'output'].find((name) => options[name] === '');
  if (flag) command.error(`--${flag} is given an empty path`);
  if (command.name() !== 'search' && command.args.includes(''))
    command.error('an argument is empty');
}

/** Calls `run(...arguments, options)` of `commands/NAME.ts`. */
function runs(command: Command, name = command.name()): Command {
  return command.action(async () => {
    refuseEmptyValues(command);
    const module = await modules[`./commands/${name}.ts`]?.();
    await module?.run(...(command.processedArgs as unknown[]), command.opts());
  });
}

function withMachineOptions(command: Command): Command {
  return command
    .optionsGroup('Machine and GPU:')
    .option('--sysroot <DIR>', 'an unpacked container or cross root to stand for /')
    .addOption(new Option('--snapshot <FILE>', 'read files from a snapshot').conflicts('sysroot'))
    .option('--gpu <GPU>', 'predict launches on sm_90, cc90, H100, gfx90a...')
    .option('--driver <VERSION>', 'the NVIDIA driver, such as 580 or 580.65.06');
}

function withProcessOptions(command: Command): Command {
  return withMachineOptions(command)
    .optionsGroup('Process:')
    .option('--library-path <A:B>', 'as LD_LIBRARY_PATH', collect)
    .option('--preload <A:B>', 'as LD_PRELOAD', collect)
    .option('--dlopen <LIB[,global][,deepbind]>', 'open a library after start-up', collect)
    .option('--link-order <a.so,b.so>', 'as if the program were linked with these first', collect)
    .option('--env <FILE|->', 'take the LD_* variables from saved `env` or `export` lines')
    .option('--inherit-env', 'take the LD_* variables from this shell')
    .option('--hwcaps <LEVEL,...>', 'another processor, such as x86-64-v2 or power9', collect);
}

export function declareCommands(): Command {
  const linkscope = new Command('linkscope')
    .description('Load order, symbol winners and device code, without running the program.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: (text) => remark(text.trim().replace('error: ', '').replace('\n', ' ')),
    })
    .argument('[PATH...]', 'open the window on folders, a program or a snapshot');
  const command = (usage: string, description: string) =>
    runs(linkscope.command(usage).description(description));
  const report = (usage: string, description: string) =>
    command(usage, description).option('--json', 'print one JSON object');
  const db = ['--db <FILE>', 'the index (default: under $XDG_CACHE_HOME)'] as const;

  report('scan <DIR...>', 'index every symbol under the folders')
    .option(...db)
    .option('--sysroot <DIR>', 'keep absolute symlinks inside this folder');
  report('search <PATTERN>', 'who defines and who needs a name: substring or glob')
    .option(...db)
    .option('--limit <N>', 'stop after this many matches', positiveInteger)
    .addOption(new Option('--snapshot <FILE>', 'search a snapshot').conflicts('db'));

  const loading = [
    report('resolve <PROGRAM>', 'load order, why each path, missing libraries, bindings').option(
      '--bindings',
      'list every binding (--json always does)',
    ),
    report('trace <PROGRAM> <SYMBOL>', 'each step of a lookup, and the winner for each referrer'),
    report('check <PROGRAM|DIR>', 'findings, with the cause and the fix')
      .option('--ignore <RULE[:GLOB]>', 'silence a known finding', collect)
      .addOption(
        new Option('--fail-on <SEVERITY>', 'exit 1 from this severity up')
          .choices(['error', 'warning'])
          .default('error'),
      )
      .addOption(
        new Option('--format <FORMAT>', 'how to print')
          .choices(['text', 'markdown'])
          .default('text'),
      )
      .option(...db),
    report('graph <PROGRAM>', 'draw the load order as SVG')
      .requiredOption('-o, --output <FILE.svg>', 'where to write it')
      .option('--trace <SYMBOL>', 'show how this symbol binds')
      .option('--lens <LENS>', 'count winners among acc_*, weak, unique or any pattern'),
    report('diff <A> <B>', 'what changed between two builds'),
    report('snapshot <PATH...>', 'a portable index, without the code').requiredOption(
      '-o, --output <FILE>',
      'where to write it; an existing file is never replaced',
    ),
    command('serve [PATH...]', 'the window in a browser, through an SSH port forward').option(
      '--port <PORT>',
      'the loopback port (default: any free one)',
    ),
  ];
  loading.forEach(withProcessOptions);
  withMachineOptions(
    report('devices <PATH...>', 'device images and kernels').option('--kernels', 'list kernels'),
  );
  return runs(withProcessOptions(linkscope), 'open');
}
