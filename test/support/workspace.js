import { onTestFinished, vi } from 'vitest';
import { Workspace } from '../../src-main/app/workspace/workspace.ts';
import { NO_TARGET } from '../../src-main/model/environment.ts';
import { scratch } from './workbench.js';

/** Gives this test an empty index and settings, in place of the user's own. */
export function useOwnHome() {
  vi.stubEnv('XDG_CACHE_HOME', scratch()).stubEnv('XDG_CONFIG_HOME', scratch());
  onTestFinished(() => vi.unstubAllEnvs());
}

/** The window's back end in this process. `ask` gives a request's value, or its failure. */
export function workspaceWith(overrides) {
  const events = [];
  const defaults = {
    paths: [],
    confined: false,
    environment: {},
    target: NO_TARGET,
    inherited: {},
  };
  const startup = { ...defaults, sysroot: null, snapshot: null, ...overrides };
  const workspace = new Workspace(startup, (event) => events.push(event));
  onTestFinished(() => workspace.close());
  const ask = async (method, request = {}) => {
    const outcome = await workspace.handle(method, request);
    return outcome.ok ? outcome.value : outcome.failure;
  };
  return { ask, events };
}

export const openWorkspace = (...paths) => workspaceWith({ paths });
