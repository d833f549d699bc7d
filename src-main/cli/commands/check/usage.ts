import { Option, type Command } from 'commander';
import { DB_OPTION, collect, reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(
    linkscope,
    'check <PROGRAM|DIR>',
    'findings, with the cause and the fix',
  )
    .option('--ignore <RULE[:GLOB]>', 'silence a known finding', collect)
    .addOption(
      new Option('--fail-on <SEVERITY>', 'exit 1 from this severity up')
        .choices(['error', 'warning'])
        .default('error'),
    )
    .addOption(
      new Option('--format <FORMAT>', 'how to print').choices(['text', 'markdown']).default('text'),
    )
    .option(...DB_OPTION);
  return withProcessOptions(command);
}
