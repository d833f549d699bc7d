import type { Command } from 'commander';
import { DB_OPTION, reportCommand, withRunOptions } from '../../usage.ts';

export function declare(linkscope: Command): Command {
  const command = reportCommand(linkscope, 'scan [DIR...]', 'index every symbol under the folders')
    .option(...DB_OPTION)
    .option('--sql-index', 'also keep an indexed table of symbols, for quick SQL queries')
    .option('--sysroot <DIR>', 'keep absolute symlinks inside this folder');
  return withRunOptions(command);
}
