import type { Command } from 'commander';
import { reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(
    linkscope,
    'who-needs <LIBRARY> <PATH...>',
    'the users of a library, file or prefix, and what would happen without it',
  );
  return withProcessOptions(command);
}
