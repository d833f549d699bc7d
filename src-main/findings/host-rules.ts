import type { Rule } from './rule.ts';
import { accRuntimeShadowed } from './rules/acc-runtime-shadowed.ts';
import { copySizeMismatch } from './rules/copy-size-mismatch.ts';
import { duplicateState } from './rules/duplicate-state.ts';
import { missingInitializer } from './rules/missing-initializer.ts';
import { missingLibrary } from './rules/missing-library.ts';
import { missingVersion } from './rules/missing-version.ts';
import { mixedRuntimes } from './rules/mixed-runtimes.ts';
import { splitSingleton } from './rules/split-singleton.ts';
import { stubLibrary } from './rules/stub-library.ts';
import { unresolvedSymbol } from './rules/unresolved-symbol.ts';

/** In the order in which a run would meet the failures, which is the order they are shown in. */
export const HOST_RULES: Rule[] = [
  missingLibrary,
  missingVersion,
  missingInitializer,
  unresolvedSymbol,
  copySizeMismatch,
  stubLibrary,
  accRuntimeShadowed,
  mixedRuntimes,
  splitSingleton,
  duplicateState,
];
