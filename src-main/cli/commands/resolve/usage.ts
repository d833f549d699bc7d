import type { Command } from 'commander';
import { reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(
    linkscope,
    'resolve [PROGRAM]',
    'load order, why each path, missing libraries, bindings',
  ).option('--bindings', 'list every binding (--json always does)');
  return withProcessOptions(command);
}
