import fs from 'node:fs';
import { extname, join, relative } from 'node:path';
import { lazy } from '../base/collections.ts';

/** Every built module lies directly in out/main. */
const PAGE_FOLDER = join(import.meta.dirname, '../renderer');

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];

/** Sent with everything that the page loads, under Electron and in a browser. */
export const SECURITY_HEADERS = {
  'Content-Security-Policy': CONTENT_SECURITY_POLICY.join('; '),
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

export interface PageFile {
  type: string;
  body: Uint8Array<ArrayBuffer>;
}

/** Read once into a table, so that no request ever becomes a path on disk. */
const pageFiles = lazy(
  () => new Map(filesUnder(PAGE_FOLDER).map((path) => [relative(PAGE_FOLDER, path), read(path)])),
);

/** A file of the built page, by its address relative to the page. */
export function pageFile(name: string): PageFile | undefined {
  return pageFiles().get(name || 'index.html');
}

function filesUnder(folder: string): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path) : [path];
  });
}

function read(path: string): PageFile {
  const type = CONTENT_TYPES[extname(path)] ?? 'application/octet-stream';
  return { type, body: fs.readFileSync(path) };
}
