// Seeded random sequences of actions. After each, the page must show what the command line says of
// the state that a user would expect. For a longer run: WINDOW_STEPS=300 WINDOW_SEED=7 npm test -- window-random
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { cached } from '../../src-main/base/collections.ts';
import { formatDlopen } from '../../src-main/model/loader-variables.ts';
import { eventually, textOf } from '../support/seeing.js';
import { openTab, serve } from '../support/served.js';
import { build, linkscopeJson } from '../support/workbench.js';

const STEPS = Number(process.env.WINDOW_STEPS ?? 30);
const SEED = Number(process.env.WINDOW_SEED ?? 1);
const AS_LINKED = { libraryPath: [], dlopen: [] };

const dir = build(`
  defs old solve | so old/libsolve.so
  defs new solve tune | so lib/libsolve.so
  calls main solve tune | exe app lib/libsolve.so $RUNPATH'$ORIGIN/lib'
  relay entry absent | so broken.so
  defs fine entry | so fine.so
`);

const answers = new Map();

function commandLinesAnswer({ libraryPath, dlopen, preload = [] }) {
  const args = [
    ...libraryPath.flatMap((folder) => ['--library-path', folder]),
    ...preload.flatMap((path) => ['--preload', path]),
    ...dlopen.flatMap((call) => ['--dlopen', formatDlopen(call)]),
  ];
  return cached(
    answers,
    args.join(' '),
    () => linkscopeJson(['check', `${dir}/app`, ...args]).findings,
  );
}

/** Your environment, and the fields that a trial sets on top of it. */
const shown = ({ yours, trial }) => ({ ...yours, ...trial });

/** Editing what a trial has replaced ends that trial. */
function edited(state, change) {
  const isChanged = (field) => JSON.stringify(change[field]) !== JSON.stringify(state.yours[field]);
  const ends = Object.keys(change).some((field) => state.trial?.[field] && isChanged(field));
  return { yours: { ...state.yours, ...change }, trial: ends ? null : state.trial };
}

const pasting = (folder) => async (tab, state) => {
  await tab.paste(`export LD_LIBRARY_PATH=${dir}/${folder}`);
  return edited(state, { libraryPath: [`${dir}/${folder}`] });
};

const opening = (name) => async (tab, state) => {
  if (state.yours.dlopen.length > 0) return state;
  await tab.add('A plug-in', `${dir}/${name}`);
  return edited(state, { dlopen: [{ name: `${dir}/${name}`, global: false, deepbind: false }] });
};

const ACTIONS = {
  'paste the old library': pasting('old'),
  'paste the right library': pasting('lib'),
  'open a broken plug-in': opening('broken.so'),
  'open a sound plug-in': opening('fine.so'),
  async 'try the fix'(tab, state) {
    const [{ tryFix } = {}] = commandLinesAnswer(shown(state));
    if (!tryFix || state.trial) return state;
    await tab.button('Try this fix', tab.banner).click();
    return { ...state, trial: { libraryPath: tryFix.libraryPath } };
  },
  async reset(tab, state) {
    if (state.trial) await tab.button('Reset').click();
    return { ...state, trial: null };
  },
  async 'go back and forward'(tab, state) {
    await tab.trace('solve');
    await tab.page.goBack();
    await tab.page.goForward();
    return state;
  },
  async reload(tab, state) {
    await tab.page.reload();
    return state;
  },
  async refresh(tab, state) {
    await tab.page.getByTitle('Open and add folders').click();
    await tab.button('Read changed files again').click();
    return { ...state, trial: null };
  },
  async 'clear it all in a second tab'(tab, state) {
    if (state.yours.libraryPath.length + state.yours.dlopen.length === 0) return state;
    const other = await openTab(tab.address);
    await other.environment.click();
    await other.button('Clear all').click();
    await textOf(other.environment).toBe('Environment as linked');
    await other.page.close();
    return edited(state, AS_LINKED);
  },
};

test(
  'the page follows its three states through any sequence',
  { timeout: STEPS * 10_000 },
  async () => {
    const likelier = ['paste the old library', 'try the fix', 'try the fix'];
    const steps = await fc.sample(fc.constantFrom(...Object.keys(ACTIONS), ...likelier), {
      seed: SEED,
      numRuns: STEPS,
      unbiased: true,
    });
    const tab = await serve([dir]);
    await tab.scanned();
    await tab.openProgram('app');
    let state = { yours: AS_LINKED, trial: null };
    let trials = 0;
    for (const [at, step] of steps.entries()) {
      state = await ACTIONS[step](tab, state);
      trials += Number(state.trial !== null);
      const messages = commandLinesAnswer(shown(state)).map(({ message }) => message);
      const seen = async () => ({
        after: steps.slice(0, at + 1),
        isTrial: (await tab.region('Trial').count()) > 0,
        banner: (await tab.banner.allTextContents()).join().replace(/\s+/g, ' ').trim(),
      });
      const count = messages.length > 1 ? `.* of ${messages.length}` : '';
      await eventually(seen).toMatchObject({
        isTrial: state.trial !== null,
        banner: expect.stringMatching(
          messages.length > 0 ? `^Error (${messages.join('|')})${count}` : '^No findings',
        ),
      });
      await tab.settled();
    }
    expect(trials).toBeGreaterThan(0);
  },
);
