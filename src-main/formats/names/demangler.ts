import fs from 'node:fs';
import { lazy } from '../../base/collections.ts';

const LONGEST_NAME = 16_384;
const MEMORY_SECTION = 5;
const MOST_MEMORY_PAGES = 48;

interface Exports {
  memory: WebAssembly.Memory;
  __wbindgen_malloc(size: number, alignment: number): number;
  __wbindgen_free(address: number, size: number, alignment: number): void;
  demangle_any(address: number, size: number): [address: number, size: number];
}

/**
 * Back-references let 300 mangled bytes stand for gigabytes of text. The module declares no bound
 * on its memory, so one is written in: such a name then traps within milliseconds.
 */
function withBoundedMemory(module: Buffer): Buffer<ArrayBuffer> {
  let at = 8;
  while (module.readUInt8(at) !== MEMORY_SECTION) {
    let size = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      byte = module.readUInt8(++at);
      size |= (byte & 0x7f) << shift;
    }
    at += 1 + size;
  }
  // Section, size, count, flags, initial pages; flag 1 says that a maximum follows.
  const bounded = [MEMORY_SECTION, 4, 1, 1, module.readUInt8(at + 4), MOST_MEMORY_PAGES];
  return Buffer.concat([module.subarray(0, at), Buffer.from(bounded), module.subarray(at + 5)]);
}

const compiled = lazy(() => {
  const file = new URL(import.meta.resolve('gecko-profiler-demangle/index_bg.wasm'));
  return new WebAssembly.Module(withBoundedMemory(fs.readFileSync(file)));
});

// The package's own glue needs a bundler that imports wasm, and cannot restart after a trap.
function instantiate(): Exports {
  const imports = { './index_bg.js': { __wbindgen_init_externref_table: () => undefined } };
  return new WebAssembly.Instance(compiled(), imports).exports as unknown as Exports;
}

let instance: Exports | undefined;

function call(wasm: Exports, name: string): string {
  const size = Buffer.byteLength(name);
  const input = wasm.__wbindgen_malloc(size, 1);
  Buffer.from(wasm.memory.buffer, input, size).write(name);
  const [output, length] = wasm.demangle_any(input, size);
  const text = Buffer.from(wasm.memory.buffer, output, length).toString();
  wasm.__wbindgen_free(output, length, 1);
  return text;
}

/** The demangler's own spelling of a `_Z` name; the name itself if it is not understood. */
export function demangle(name: string): string {
  if (name.length > LONGEST_NAME) return name;
  const wasm = (instance ??= instantiate());
  try {
    const text = call(wasm, name);
    // What it cannot read comes back without the leading underscore.
    return text === name.slice(1) ? name : text;
  } catch {
    // A trap leaves the instance's stack and heap in an unknown state.
    instance = undefined;
    return name;
  }
}
