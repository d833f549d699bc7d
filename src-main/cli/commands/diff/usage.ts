import type { Command } from 'commander';
import { reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(linkscope, 'diff <A> <B>', 'what changed between two builds');
  return withProcessOptions(command);
}
