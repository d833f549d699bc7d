import { CommanderError } from 'commander';
import { InputError, errorCode, reasonOf } from '../base/errors.ts';
import { declareCommands } from './declare-commands.ts';
import { remark } from './output.ts';

const BAD_INPUT = 2;

process.stdout.on('error', (error) => {
  // A reader that has seen enough, such as `head`, is no failure.
  if (errorCode(error) === 'EPIPE') process.exit();
  remark(`standard output: ${reasonOf(error)}`);
  process.exit(BAD_INPUT);
});

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
  } else {
    remark(error instanceof InputError ? error.message : reasonOf(error));
    process.exitCode = BAD_INPUT;
  }
}

declareCommands().parseAsync(process.argv.slice(2), { from: 'user' }).catch(fail);
