import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { lazy } from './collections.ts';

/**
 * A large module that most commands do not need, for callers that cannot wait for a promise.
 * `url` gives its `import.meta.resolve()`.
 */
export function onFirstUse<Module>(url: () => string): () => Module {
  return lazy(() => {
    const file = fileURLToPath(url());
    return createRequire(file)(file) as Module;
  });
}
