import type { Command } from 'commander';
import { reportCommand, withMachineOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(linkscope, 'devices <PATH...>', 'device images and kernels').option(
    '--kernels',
    'list kernels',
  );
  return withMachineOptions(command);
}
