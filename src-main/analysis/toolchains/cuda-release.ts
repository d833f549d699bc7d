// The CUDA toolkit that made a file's GPU code. Every cubin says so: older ones in the version
// field of their ELF header (123 for 12.3), and newer ones in a note that quotes `ptxas --version`.
import * as v from 'valibot';
import type { Binary, Probe } from '../../formats/binary.ts';
import type { Payload } from '../../formats/device/container.ts';
import { expand } from '../../formats/device/images/expand.ts';
import { containersOf, membersOf } from '../../formats/device/inventory.ts';
import { readBytes, type ByteSource } from '../../formats/source.ts';

const LARGEST_CUBIN = 8 << 20;
const VERSION_FIELD = 20;
const TOOL_NOTE = 'Cuda compilation tools, release ';

function releaseIn(source: ByteSource, payload: Payload): string | null {
  const cubin =
    payload.compression === 'none'
      ? readBytes(source, payload.offset, payload.size, 'cubin').buffer
      : expand(source, payload).bytes;
  const note = cubin.indexOf(TOOL_NOTE) + TOOL_NOTE.length;
  if (note >= TOOL_NOTE.length) {
    return /^\d+\.\d+/.exec(cubin.toString('latin1', note, note + 8))?.[0] ?? null;
  }
  const version = cubin.length >= VERSION_FIELD + 4 ? cubin.readUInt32LE(VERSION_FIELD) : 0;
  return version >= 50 && version < 130 ? `${Math.floor(version / 10)}.${version % 10}` : null;
}

/** The first cubin speaks for the file: a link puts its own objects before those of libraries. */
export const CUBIN_RELEASE: Probe<string | null> = {
  id: 'toolchain.cuda',
  schema: v.nullable(v.string()),
  run(binary: Binary) {
    for (const { images, member } of containersOf(binary)) {
      for (const { kind, content } of images) {
        if (kind !== 'cubin' || 'names' in content) continue;
        if (content.expandedSize > LARGEST_CUBIN) continue;
        const source = member ? membersOf(binary)[member.index]?.source : binary.source;
        if (source) return releaseIn(source, content);
      }
    }
    return null;
  },
};
