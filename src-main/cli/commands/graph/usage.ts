import type { Command } from 'commander';
import { reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(linkscope, 'graph [PROGRAM]', 'draw the load order as SVG')
    .requiredOption('-o, --output <FILE.svg>', 'where to write it')
    .option('--trace <SYMBOL>', 'show how this symbol binds')
    .option('--lens <LENS>', 'count winners among acc_*, weak, unique or any pattern');
  command.option('--all-needs', 'draw every need, not only the one that loaded each library');
  return withProcessOptions(command);
}
