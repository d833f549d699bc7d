import { CommanderError } from 'commander';
import { InputError, errorCode, reasonOf } from '../base/errors.ts';
import { declareCommands } from './declare-commands.ts';
import { remark } from './output.ts';

const BAD_INPUT = 2;
/** EX_SOFTWARE of sysexits.h. */
const OWN_FAULT = 70;

process.stdout.on('error', (error) => {
  // A reader that has seen enough, such as `head`, is no failure.
  if (errorCode(error) === 'EPIPE') process.exit();
  remark(`standard output: ${reasonOf(error)}`);
  process.exit(BAD_INPUT);
});

/** The system refused something, such as one more open file or thread. */
const isRefusal = (error: unknown): error is Error =>
  error instanceof Error && ('errno' in error || errorCode(error) === 'ERR_WORKER_INIT_FAILED');

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
  if (error instanceof InputError || isRefusal(error)) {
    remark(error.message);
    return BAD_INPUT;
  }
  remark('internal error. This is a fault in linkscope, not in your files; please report it:');
  const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
  trace.split('\n').forEach(remark);
  return OWN_FAULT;
}

// Node would exit with 1, which here means that an error was found.
process.on('uncaughtException', (error) => process.exit(report(error)));

const args = process.argv.slice(2);
declareCommands(args)
  .parseAsync(args, { from: 'user' })
  .catch((error: unknown) => (process.exitCode = report(error)));
