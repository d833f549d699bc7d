import type { Command } from 'commander';
import { reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(
    linkscope,
    'snapshot [PATH...]',
    'a portable index, without the code',
  ).requiredOption('-o, --output <FILE>', 'where to write it; an existing file is never replaced');
  return withProcessOptions(command);
}
