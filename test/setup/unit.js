// Runs test/unit, which needs the npm packages and nothing else: no build, compiler or display.
import { spawn } from 'node:child_process';
import { endLike, finished } from '../../resources/runtimes/child.js';
import { exitOnSetupError } from '../../resources/runtimes/report.js';
import { ensureDependencies } from '../../resources/setup/checkout.js';
import { recentNode } from './conda.js';

exitOnSetupError(ensureDependencies);
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--mode', 'unit'];
const args = [...vitest, ...process.argv.slice(2)];
const node = exitOnSetupError(recentNode);
endLike(await finished(() => spawn(node, args, { stdio: 'inherit' })));
