import fs from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { InputError, attempt } from '../../src-main/base/errors.ts';
import { readArchive } from '../../src-main/formats/archive.ts';
import { Binary } from '../../src-main/formats/binary.ts';
import { ElfFile } from '../../src-main/formats/elf/elf-file.ts';
import { bufferSource } from '../../src-main/formats/source.ts';
import { localCpu } from '../../src-main/machine/cpu.ts';
import { diskTree } from '../../src-main/machine/disk-tree.ts';
import { Machine } from '../../src-main/machine/machine.ts';
import { EMPTY_CATALOG } from '../../src-main/model/catalog.ts';
import { AS_LINKED, NO_TARGET } from '../../src-main/model/environment.ts';
import { contestedGroups } from '../../src-main/report/views/contested-view.ts';
import { processView } from '../../src-main/report/views/process-view.ts';
import { traceView } from '../../src-main/report/views/trace-view.ts';
import { checkProcess } from '../../src-main/rules/check.ts';
import { ldCacheProbe } from '../../src-main/sources/ld-so/ld-cache.ts';
import { loadProcess } from '../../src-main/sources/ld-so/load-process.ts';
import { damaged, fuzzOptions } from '../support/damage.js';
import { build } from '../support/workbench.js';

let dir;
beforeAll(() => {
  dir = build(`
    echo 'V1 { global: *; };' > map
    source='inline int &counter() { static int value; return value; } __thread int slot;
      extern "C" int NAME() { return ++counter() + slot; }'
    bare='-nostdlib -Wl,-z,noseparate-code,-z,norelro'
    echo "$source" | soxx libgnu.so -DNAME=gnu $bare -Wl,--version-script=map
    echo "$source" | soxx libsysv.so -DNAME=sysv $bare -Wl,--hash-style=sysv,-Bsymbolic libgnu.so "$BESIDE"
    echo 'int gnu(void), sysv(void); int _start(void) { return gnu() + sysv(); }' |
      exe app $bare libgnu.so libsysv.so "$BESIDE"
    echo "$source" | g++ -x c++ -c - -m32 -o an-object-with-a-long-name.o
    ar rcs libx.a an-object-with-a-long-name.o
    mkdir -p root/etc root/lib; cp libgnu.so libsysv.so root/lib
    for format in old compat; do /sbin/ldconfig -r root -c $format -C /etc/$format; done
    mkdir -p root/lib/glibc-hwcaps/x86-64-v2; cp libgnu.so root/lib/glibc-hwcaps/x86-64-v2
    /sbin/ldconfig -r root -c new -C /etc/new`);
});

/** Any other kind of error fails the property. Both outcomes must occur, or nothing was tested. */
async function expectAnswerOrNamedError(name, use, runs) {
  const path = join(dir, name);
  const seen = { answers: 0, errors: 0 };
  const property = fc.property(damaged(fs.readFileSync(path)), (bytes) => {
    const outcome = attempt(() => use(bufferSource(path, bytes)));
    seen[outcome instanceof InputError ? 'errors' : 'answers']++;
    if (outcome instanceof InputError) expect(outcome.message).toContain(path);
  });
  await fc.assert(property, fuzzOptions(runs));
  expect(Math.min(seen.answers, seen.errors)).toBeGreaterThan(runs / 50);
}

function readEverything(source) {
  const elf = new ElfFile(source);
  return [elf.kind, elf.interpreter, ...(elf.symtab ?? []), ...(elf.dynamicSymbols?.table ?? [])];
}

const undamaged = new Map();

/** Everything that the window would do with a program, one of whose files is `source`. */
function inspect(source) {
  const open = (path) => {
    if (path === source.name) return new Binary(source);
    return undamaged.get(path) ?? undamaged.set(path, diskTree.open(path)).get(path);
  };
  const spec = { program: join(dir, 'app'), environment: AS_LINKED, target: NO_TARGET };
  const process = loadProcess(
    new Machine({ ...diskTree, open }, '', dir, () => cpu),
    spec.program,
    AS_LINKED,
  );
  const report = checkProcess({ process, target: NO_TARGET, catalog: EMPTY_CATALOG });
  processView(process, spec, report);
  contestedGroups(process, '');
  traceView(process, spec, report, '_ZZ7countervE5value');
  readEverything(source);
}
const cpu = localCpu();

test.each(['app', 'libgnu.so', 'libsysv.so'])('a process with a damaged %s', (name) => {
  return expectAnswerOrNamedError(name, inspect, 400);
});

test('a damaged archive of a 32-bit object', () => {
  const read = (source) =>
    readArchive(source).map((member) => member.source && readEverything(member.source));
  return expectAnswerOrNamedError('libx.a', read, 1000);
});

test.each(['old', 'compat', 'new'])('a damaged ld.so.cache of the %s format', (format) => {
  return expectAnswerOrNamedError(
    `root/etc/${format}`,
    (source) => new Binary(source).probe(ldCacheProbe),
    500,
  );
});
