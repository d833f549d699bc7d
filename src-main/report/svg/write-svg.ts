import fs from 'node:fs';
import { InputError, atPath } from '../../base/errors.ts';

const HEAD_BYTES = 4096;
const SVG_START =
  /^\s*(<\?xml[^>]*>\s*|<!--(?:[^-]|-[^-])*-->\s*|<!DOCTYPE svg[^>]*>\s*)*<svg[\s>]/;

function isSvg(path: string): boolean {
  const head = Buffer.alloc(HEAD_BYTES);
  const file = fs.openSync(path, 'r');
  try {
    return SVG_START.test(head.toString('utf8', 0, fs.readSync(file, head)));
  } finally {
    fs.closeSync(file);
  }
}

/** Replaces only an SVG: a slip such as `-o app` must not cost the user their program. */
export function writeSvg(path: string, svg: string): void {
  atPath(path, () => {
    const existing = fs.statSync(path, { throwIfNoEntry: false });
    if (existing?.isFile() && existing.size > 0 && !isSvg(path)) {
      throw new InputError(path, 'exists and is not an SVG, so it was left as it is');
    }
    fs.writeFileSync(path, svg);
  });
}
