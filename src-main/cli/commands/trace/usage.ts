import type { Command } from 'commander';
import { reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(
    linkscope,
    'trace [PROGRAM] [SYMBOL]',
    'each step of a lookup, and the winner for each referrer',
  ).usage('[options] PROGRAM SYMBOL');
  return withProcessOptions(command);
}
