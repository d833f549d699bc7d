import type { Command } from 'commander';
import { reportCommand, withProcessOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(
    linkscope,
    'requires [PATH...]',
    'the least glibc, libstdc++, processor and driver; with --gpu A,B, a table of GPUs',
  );
  return withProcessOptions(command);
}
