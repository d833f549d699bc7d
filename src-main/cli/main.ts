import { CommanderError } from 'commander';
import { InputError, UnseenError, errorCode, reasonOf } from '../base/errors.ts';
import { incompleteLines } from '../report/text/incomplete.ts';
import { declareCommands } from './declare-commands.ts';
import { EXIT_CODES } from './exit-code.ts';
import { remark } from './output.ts';

const args = process.argv.slice(2);

// `check` overlaps its calls to the file system. libuv reads this at its first asynchronous call.
if (args[0] === 'check') process.env.UV_THREADPOOL_SIZE ??= '16';

// Setting up `process.stdout` would change the flags of the descriptor that `record` passes on.
if (args[0] !== 'record') {
  process.stdout.on('error', (error) => {
    // A reader that has seen enough, such as `head`, is no failure.
    if (errorCode(error) === 'EPIPE') return;
    remark(`standard output: ${reasonOf(error)}`);
    process.exit(EXIT_CODES.badInput);
  });
}

/** The system refused something, such as one more open file or thread. */
const isRefusal = (error: unknown): error is Error =>
  error instanceof Error && ('errno' in error || errorCode(error) === 'ERR_WORKER_INIT_FAILED');

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.badInput;
  // A file that is rebuilt in mid-read leaves no answer, but the input was not wrong.
  if (error instanceof UnseenError && error.unseen.cause === 'changed') {
    incompleteLines({ unseen: [error.unseen] }).forEach(remark);
    return EXIT_CODES.incomplete;
  }
  if (error instanceof InputError || isRefusal(error)) {
    remark(error.message);
    return EXIT_CODES.badInput;
  }
  remark('internal error. This is a fault in linkscope, not in your files; please report it:');
  const trace = error instanceof Error ? (error.stack ?? error.message) : String(error);
  trace.split('\n').forEach(remark);
  return EXIT_CODES.ownFault;
}

// Node would exit with 1, which here means that an error was found.
process.on('uncaughtException', (error) => process.exit(report(error)));

declareCommands(args)
  .parseAsync(args, { from: 'user' })
  .catch((error: unknown) => (process.exitCode = report(error)));
