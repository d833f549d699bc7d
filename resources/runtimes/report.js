/** Something that linkscope runs on cannot be had. The message is one line for the user. */
export class SetupError extends Error {}

/** @param {string} message */
export function remark(message) {
  process.stderr.write(`linkscope: ${message}\n`);
}

/**
 * @template T
 * @param {() => T} action
 */
export function exitOnSetupError(action) {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    remark(error.message);
    return process.exit(2);
  }
}
