import { serveJobs } from './pool.ts';
import { readContent } from './read-content.ts';

serveJobs(readContent);
