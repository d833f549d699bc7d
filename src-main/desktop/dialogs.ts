import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { dialog, type BrowserWindow } from 'electron';
import type { Reply } from '../app/protocol/requests.ts';
import { reasonOf } from '../base/errors.ts';

export async function choose(window: BrowserWindow, what: 'folder' | 'file'): Promise<string[]> {
  const { filePaths } = await dialog.showOpenDialog(
    window,
    what === 'folder'
      ? { title: 'Open Folder', properties: ['openDirectory', 'multiSelections'] }
      : { title: 'Open Program, Library or Snapshot', properties: ['openFile'] },
  );
  return filePaths;
}

/** The page suggests a name; only the user picks the place. */
export async function saveSvg(
  window: BrowserWindow,
  suggestedName: string,
  svg: string,
): Promise<Reply<string | null>> {
  const { canceled, filePath } = await dialog.showSaveDialog(window, {
    title: 'Export SVG',
    defaultPath: basename(suggestedName),
    filters: [{ name: 'SVG picture', extensions: ['svg'] }],
    properties: ['showOverwriteConfirmation'],
  });
  if (canceled) return { ok: true, value: null };
  try {
    await writeFile(filePath, svg);
    return { ok: true, value: filePath };
  } catch (error) {
    return { ok: false, failure: { kind: 'input', message: `${filePath}: ${reasonOf(error)}` } };
  }
}
