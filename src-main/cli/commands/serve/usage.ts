import type { Command } from 'commander';
import { withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = linkscope
    .command('serve [PATH...]')
    .description('the window in a browser, through an SSH port forward')
    .option('--port <PORT>', 'the loopback port (default: any free one)');
  return withProcessOptions(command);
}
