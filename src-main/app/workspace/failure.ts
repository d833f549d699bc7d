import { InputError, reasonOf } from '../../base/errors.ts';
import { IndexError } from '../../index/store/index.ts';
import type { Failure } from '../protocol/workspace.ts';
import { RefusedError } from './confinement.ts';
import { IsLogError } from './job-logs.ts';
import { UnsavedError } from './your-settings.ts';

export function failureOf(error: unknown): Failure {
  if (!(error instanceof InputError)) return { kind: 'internal', message: reasonOf(error) };
  const { message } = error;
  if (error instanceof IsLogError) return { kind: 'input', message, log: error.path };
  if (error instanceof UnsavedError) return { kind: 'input', message, isApplied: true };
  if (error instanceof RefusedError) return { kind: 'refused', message };
  return { kind: error instanceof IndexError ? 'index' : 'input', message };
}
