import { getSystemErrorMap } from 'node:util';

/** Something the user gave us cannot be used. The message names the file and the cause. */
export class InputError extends Error {
  readonly path: string;
  readonly reason: string;

  constructor(path: string, reason: string) {
    super(`${path}: ${reason}`);
    this.path = path;
    this.reason = reason;
  }
}

/** A snapshot was asked for something it never recorded: unknown, which is not absent. */
export class NotCapturedError extends InputError {
  constructor(path: string) {
    super(path, 'not in this snapshot');
  }
}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** The cause alone, for a caller that names the file itself. */
export function reasonOf(error: unknown): string {
  if (error instanceof InputError) return error.reason;
  if (!(error instanceof Error)) return String(error);
  const system = 'errno' in error ? getSystemErrorMap().get(Number(error.errno)) : undefined;
  return system?.[1] ?? error.message;
}

/** Runs a file operation, so that its failure names the file. */
export function atPath<T>(path: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(path, reasonOf(error));
  }
}

/** The result of `action`, or the InputError that stopped it. Any other error is a bug and passes. */
export function attempt<T>(action: () => T): T | InputError {
  try {
    return action();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}
