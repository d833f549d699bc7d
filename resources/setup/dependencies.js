// Runs before the scripts that need node_modules, so that each works in a new clone.
import { exitOnSetupError } from '../runtimes/report.js';
import { ensureDependencies } from './checkout.js';

exitOnSetupError(ensureDependencies);
