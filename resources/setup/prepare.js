// npm runs this before it packs the checkout, and when it installs from a git URL.
import { exitOnSetupError } from '../launcher/report.js';
import { ensureBuilt } from './checkout.js';

exitOnSetupError(ensureBuilt);
