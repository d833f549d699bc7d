// Which CUDA release made a file's cubins. A static cudart leaves no other sign in a stripped file.
import * as v from 'valibot';
import { InputError, attempt } from '../../base/errors.ts';
import type { Binary, Probe } from '../binary.ts';
import { ElfFile } from '../elf/elf-file.ts';
import { bufferSource, sliceSource, type ByteSource } from '../source.ts';
import { sourceOf } from './archive-members.ts';
import type { Payload } from './container.ts';
import { expand } from './images/expand.ts';
import { sampleOf } from './sample.ts';

/** From CUDA 12.8 on, the release may be text in a note, and no longer a number in the header. */
const TOOL_NOTE = '.note.nv.tkinfo';
const OLDEST_STATED = 20;
const LARGEST_EXPANDED = 8 << 20;

function releaseOfCubin(source: ByteSource, payload: Payload): number | null {
  const cubin = new ElfFile(
    payload.compression === 'none'
      ? sliceSource(source, payload.offset, payload.size)
      : bufferSource(source.name, expand(source, payload).bytes),
  );
  const note = cubin.section(TOOL_NOTE);
  const text = note ? cubin.read(note.offset, note.size, 'cubin note').text(0, note.size) : '';
  const [, major, minor] = /release (\d{1,2})\.(\d)/.exec(text) ?? [];
  if (major) return Number(major) * 10 + Number(minor);
  return cubin.header.version >= OLDEST_STATED ? cubin.header.version : null;
}

const CUDA_RELEASE: Probe<number | null> = {
  id: 'device.cudaRelease',
  schema: v.nullable(v.number()),
  run(binary) {
    const cubins = sampleOf(binary).flatMap(({ images, member }) =>
      images.flatMap(({ kind, content }) =>
        kind === 'cubin' && 'offset' in content ? { content, member } : [],
      ),
    );
    const first = cubins.find(({ content }) => content.expandedSize <= LARGEST_EXPANDED);
    return first ? releaseOfCubin(sourceOf(binary, first.member), first.content) : null;
  },
};

/**
 * As major * 10 + minor; null if it does not show. The first cubin stands for the file, since a link
 * puts the file's own objects before those of static libraries.
 */
export function cubinReleaseOf(binary: Binary): number | null {
  const release = attempt(() => binary.probe(CUDA_RELEASE));
  return release instanceof InputError ? null : release;
}
