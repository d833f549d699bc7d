import type { Command } from 'commander';
import { reportCommand, withMachineOptions, withRunOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(linkscope, 'devices [PATH...]', 'device images and kernels').option(
    '--kernels',
    'list kernels, with the source file, function and line of each region',
  );
  return withRunOptions(withMachineOptions(command));
}
