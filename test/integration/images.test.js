// The readers of images and packages, against the trees that the real tools were given.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { liveMachine } from '../../src-main/machine/machine.ts';
import { walkTree } from '../../src-main/machine/walk.ts';
import { openPacked } from '../../src-main/sources/packed.ts';
import { withImageTools } from '../support/images.js';
import { REPOSITORY, build } from '../support/workbench.js';
import { openWorkspace, useOwnHome, workspaceWith } from '../support/workspace.js';

const COMPRESSIONS = ['gzip', 'lzo', 'lz4', 'xz', 'zstd'];

const TREES = `
  mkdir -p tree/etc tree/usr/many tree/usr/empty small/etc small/usr/lib
  head -c 300000 /lib/x86_64-linux-gnu/libc.so.6 >tree/usr/code; ln tree/usr/code tree/usr/same
  gzip -1 <tree/usr/code >tree/usr/incompressible; head -c 8192 tree/usr/code >tree/usr/whole-blocks
  truncate -s 300000 tree/usr/sparse; echo end >>tree/usr/sparse; : >tree/usr/nothing
  for n in $(seq 600); do echo $n >tree/usr/many/a-name-that-fills-the-metadata-blocks-$n; done
  ln -s ../usr/code tree/etc/link; echo x >"tree/etc/$(printf 'caf\\351')"; echo x >tree/etc/$(printf %0200d 1)
  head -c 9000 tree/usr/code >small/usr/lib/code; ln small/usr/lib/code small/usr/same; ln -s lib small/usr/link
  echo A=1 >small/etc/environment
  squash() { from=$1 to=$2; shift 2; mksquashfs $from $to -quiet -no-progress -processors 1 "$@"; }
  for comp in ${COMPRESSIONS.join(' ')}; do
    squash tree $comp.sqsh -comp $comp; squash small small-$comp.sqsh -comp $comp -b 4096 -nopad
  done
  squash tree tails.sqsh -b 4096 -always-use-fragments; squash tree whole.sqsh -b 1M -no-fragments
  squash small filtered.sqsh -comp xz -Xbcj x86
  squash small plain.sqsh -b 4096 -noI -noD -noF -nopad
  sif() { apptainer sif new $1; apptainer sif add --datatype 4 --parttype 2 --partarch 2 --partfs $2 $1 $3; }
  sif tree.sif 1 gzip.sqsh; sif small.sif 1 plain.sqsh; sif encrypted.sif 5 plain.sqsh
  head -c 100000 tree.sif >cut.sif
`;

/** Two layers, and `merged`, which is what they make. */
const LAYERS = `
  mkdir -p one/etc one/usr/lib one/opt/gone one/opt/opaque two/lib two/opt/opaque
  ln -s usr/lib one/lib; ln -s /usr/../../../etc one/up
  for file in usr/lib/kept usr/lib/replaced usr/lib/removed opt/gone/a opt/opaque/old; do echo one >one/$file; done
  ln one/usr/lib/replaced one/usr/lib/twin
  echo two >two/lib/replaced; echo two >two/opt/opaque/-new
  touch two/lib/.wh.removed two/opt/.wh.gone two/opt/opaque/.wh..wh..opq
  cp -a one merged; rm -r merged/usr/lib/replaced merged/usr/lib/removed merged/opt/gone merged/opt/opaque/old
  cp two/lib/replaced merged/usr/lib; cp two/opt/opaque/-new merged/opt/opaque
  mkdir -p docker oci/blobs/sha256; tar -C one -cf docker/1.tar .
  tar -C two -cf docker/2.tar lib/replaced lib/.wh.removed opt/.wh.gone opt/opaque/-new opt/opaque/.wh..wh..opq
  echo '{"config":{"Env":["LD_LIBRARY_PATH=/opt/lib:/x","SECRET=1"]}}' >docker/config.json
  echo '[{"Config":"config.json","Layers":["1.tar","2.tar"]}]' >docker/manifest.json
  tar -C docker -cf docker.tar .; gzip -k docker.tar
  blob() { cat >blob; sum=$(sha256sum blob | cut -c-64); mv blob oci/blobs/sha256/$sum; echo "{\\"digest\\":\\"sha256:$sum\\"}"; }
  first=$(gzip <docker/1.tar | blob); second=$(zstd <docker/2.tar | blob); config=$(blob <docker/config.json)
  manifest=$(echo "{\\"config\\":$config,\\"layers\\":[$first,$second]}" | blob)
  echo "{\\"manifests\\":[$(echo "{\\"manifests\\":[$manifest]}" | blob)]}" >oci/index.json; tar -C oci -cf oci.tar .
  tar -cPf escapes.tar --transform 's|^small/etc|../etc|' small/etc; head -c 9000 docker.tar >cut.tar
  tar -C docker -cf lacking.tar manifest.json config.json 1.tar; tar -C small -cjf old.tar.bz2 .
`;

const PACKAGES = `
  mkdir -p wheel/p-1.dist-info conda/info; cp -r small/usr/lib wheel/p; cp -a small/usr conda
  echo 'Tag: py3-none-any' >wheel/p-1.dist-info/WHEEL; echo 'Name: p' >wheel/p-1.dist-info/METADATA
  echo '{"name":"p","version":"1"}' >conda/info/index.json
  (cd wheel; zip -qr ../small.whl .; zip -qr -P secret ../encrypted.whl .)
  (cd conda; tar -c info | zstd >info-p.tar.zst; tar -c usr | zstd >pkg-p.tar.zst; zip -q0 ../small.conda *.zst)
`;

let dir;
beforeAll(() => void (dir = build(withImageTools() + TREES + LAYERS + PACKAGES)));

const opened = (name) =>
  openPacked({ image: join(dir, name), binds: [], nv: false, hostFolders: [] });

/** Each path below the root, with its target, or its bytes and the first name of its file. */
function contents(machine) {
  const firstNames = new Map();
  return [...walkTree(machine.root || '/', (folder) => machine.children(folder))].map(
    ({ path }) => {
      const [entry, name] = [machine.entry(path), machine.spelledInside(path)];
      if (entry.kind === 'link') return { name, target: entry.target };
      if (!firstNames.has(entry.identity)) firstNames.set(entry.identity, name);
      const { source } = machine.open(path);
      const pieces = [
        source.read(0, source.size >> 1),
        source.read(source.size >> 1, source.size - (source.size >> 1)),
      ];
      return {
        name,
        sameAs: firstNames.get(entry.identity),
        bytes: Buffer.concat(pieces).toString('base64'),
      };
    },
  );
}

test.each([...COMPRESSIONS.map((name) => `${name}.sqsh`), 'tails.sqsh', 'whole.sqsh', 'tree.sif'])(
  '%s holds what it was made of',
  (name) =>
    expect(contents(opened(name).machine)).toEqual(contents(liveMachine(join(dir, 'tree')))),
);

test.each(['docker.tar', 'docker.tar.gz', 'oci.tar'])('%s is its layers, merged', (name) => {
  const { machine, environment } = opened(name);
  expect(contents(machine)).toEqual(contents(liveMachine(join(dir, 'merged'))));
  expect(environment.libraryPath).toEqual(['/opt/lib', '/x']);
  expect(machine.locate('/up/passwd')).toEqual({ kind: 'absent', path: '/etc/passwd' });
});

test.each([
  ['encrypted.sif', /encrypted/],
  ['filtered.sqsh', /-Xbcj/],
  ['cut.sif', /truncated/],
  ['cut.tar', /cut short/],
  ['lacking.tar', /lacks 2\.tar/],
  ['escapes.tar', /\.\.\/etc.* leads outside/],
  ['old.tar.bz2', /bzip2/],
])('%s is refused, with the cause', (name, cause) => expect(() => opened(name)).toThrow(cause));

test('an encrypted wheel is refused', () => {
  expect(() => openPacked({ packages: [join(dir, 'encrypted.whl')] })).toThrow(/encrypted/);
});

test('cut and mutated archives are read or refused, in bounded time and memory', () => {
  const names = [
    ...COMPRESSIONS.map((name) => `small-${name}.sqsh`),
    ...['plain.sqsh', 'small.sif', 'docker.tar', 'oci.tar', 'small.whl', 'small.conda'],
  ];
  const script = join(REPOSITORY, 'test/support/read-damaged-images.js');
  const printed = execFileSync(
    process.execPath,
    ['--max-old-space-size=256', script, ...names.map((name) => join(dir, name))],
    {
      timeout: Math.max(60_000, Number(process.env.FUZZ_RUNS ?? 0) * 500),
    },
  );
  const { outcomes, megabytes } = JSON.parse(printed);
  expect(megabytes).toBeLessThan(500);
  for (const { partly, refused } of Object.values(outcomes))
    expect(partly + refused).toBeGreaterThan(0);
});

describe('the window', () => {
  const withLibrary = () =>
    build(`${withImageTools()} mkdir -p root/opt served; echo 'int in_image;' | gcc -xc -shared -nostdlib -o root/opt/libown.so -
      mksquashfs root served/a.sqsh -quiet -no-progress; cp served/a.sqsh other.sqsh`);

  test('indexes an image apart from the disks', async () => {
    const image = join(withLibrary(), 'served/a.sqsh');
    useOwnHome();
    const { ask } = openWorkspace(image);
    await expect
      .poll(async () => (await ask('workspace.get')).scan.state, { timeout: 60_000 })
      .toBe('idle');
    expect(await ask('workspace.get')).toMatchObject({
      image,
      roots: ['/'],
      problem: null,
      totals: { files: 1 },
    });
    const { rows } = await ask('index.search', { pattern: 'in_image', offset: 0, limit: 10 });
    expect(new Set(rows.map(({ path }) => path))).toEqual(new Set(['/opt/libown.so']));
  });

  test('opens no image outside the served folders', async () => {
    const folder = withLibrary();
    useOwnHome();
    const { ask } = workspaceWith({ paths: [join(folder, 'served')], confined: true });
    const opened = { roots: ['/'], snapshot: null, image: join(folder, 'other.sqsh') };
    expect(fs.existsSync(opened.image)).toBe(true);
    expect(await ask('workspace.get', { sender: { page: 'a', opened } })).toMatchObject({
      kind: 'refused',
    });
  });
});
