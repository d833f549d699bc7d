import type { Rule } from './rule.ts';
import { accRuntimeShadowed } from './acc-runtime-shadowed/rule.ts';
import { copySizeMismatch } from './copy-size-mismatch/rule.ts';
import { duplicateState } from './duplicate-state/rule.ts';
import { missingInitializer } from './missing-initializer/rule.ts';
import { missingLibrary } from './missing-library/rule.ts';
import { missingVersion } from './missing-version/rule.ts';
import { mixedRuntimes } from './mixed-runtimes/rule.ts';
import { splitSingleton } from './split-singleton/rule.ts';
import { stubLibrary } from './stub-library/rule.ts';
import { unresolvedSymbol } from './unresolved-symbol/rule.ts';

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
