import { chromium } from 'playwright-core';
import { output } from './workbench.js';

/** Chromium's headless shell, which opens a tab in a fraction of the whole browser's time. */
export const launchBrowser = () =>
  chromium.launch({
    executablePath: output('which', 'chromium-headless-shell').trim(),
    args: ['--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
