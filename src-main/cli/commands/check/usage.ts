import { Option, type Command } from 'commander';
import { DB_OPTION, collect, reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(
    linkscope,
    'check [PATH...]',
    'findings, with the cause and the fix, for a program or a whole install',
  )
    .option('--ignore <RULE[:GLOB]>', 'silence a known finding', collect)
    .option('--baseline <FILE>', 'report only what an earlier `check --json` did not')
    .addOption(
      new Option('--fail-on <SEVERITY>', 'exit 1 from this severity up')
        .choices(['error', 'warning'])
        .default('error'),
    )
    .addOption(
      new Option('--format <FORMAT>', 'how to print')
        .choices(['text', 'markdown', 'sarif'])
        .default('text'),
    )
    .option(...DB_OPTION);
  return withProcessOptions(command);
}
