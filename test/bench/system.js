import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { execFileSync } from 'node:child_process';
import { attempt } from '../../src-main/base/errors.ts';
import { ElfFile } from '../../src-main/formats/elf/elf-file.ts';
import { FileSource } from '../../src-main/formats/file-source.ts';

/** The regular files of that kind under a folder, sorted. */
export function filesOfKind(folder, kind) {
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => attempt(() => new ElfFile(new FileSource(path)).kind) === kind)
    .sort();
}

/** Every shared object in and below libc's folder. */
export function systemLibraries() {
  const libc = execFileSync('gcc', ['-print-file-name=libc.so.6'], { encoding: 'utf8' });
  return filesOfKind(dirname(fs.realpathSync(libc.trim())), 'library');
}

/** Fills a new folder with copies of the files. */
export function copyInto(folder, paths) {
  fs.mkdirSync(folder);
  return paths.map((path, at) => {
    const copy = join(folder, `${at}-${path.split('/').at(-1)}`);
    fs.copyFileSync(path, copy, fs.constants.COPYFILE_FICLONE);
    // Writing back to disk would otherwise go on during the measurement.
    const descriptor = fs.openSync(copy);
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
    return copy;
  });
}
