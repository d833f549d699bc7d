import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';

const RULE = 'duplicate-state';
const OWNER = `
extern "C" { void *malloc(unsigned long); void free(void *); }
struct Owner {
  void *block;
  Owner() : block(malloc(64)) {}
  ~Owner() { free(block); }
};
Owner registry;
namespace app { int plain; }
int use() { return app::plain++; }`;
const LINK = `link() {
  for name in one two; do
    { echo 'int _Z3usev(void);'; echo "const char *$name(void) { _Z3usev(); return \\"ok\\"; }"; } |
      so lib$name.so "$@" "$BESIDE"
  done
  calls main one two | exe app libone.so libtwo.so "$BESIDE"
}`;

describe.each(['-O0', '-O2 -fno-plt', '-O2 -fcf-protection'])(
  'one archive in two libraries (%s)',
  (flags) => {
    let built;
    beforeAll(() => {
      built = fixture(`${LINK}
      g++ -c -fPIC ${flags} -x c++ - -o common.o <<'END'${OWNER}
END
      ar rc common.a common.o
      link common.a -s -lstdc++`);
    });

    test('frees its object twice, until --exclude-libs or a shared library', () => {
      expect(built.run('app')).toContain('double free');
      const finding = built.finding(RULE, 'app');
      expect(finding).toMatchObject({ severity: 'error', symbols: ['registry'] });
      expect(finding.objects.toSorted()).toEqual(built.paths('libone.so', 'libtwo.so'));

      const shared = 'g++ -shared common.o -o libcommon.so; link -L. -lcommon';
      for (const fix of [`link common.a -lstdc++ ${finding.commands[0]}`, shared]) {
        built.build(`${LINK}\n${fix}`);
        expect(built.run('app')).toBe('one=ok two=ok');
        expect(built.findings('app')).toEqual([]);
      }
    });
  },
);

test.each(['-pie', '-no-pie'])('a std::string in both a library and a program (%s)', (kind) => {
  const built = fixture(`
    echo '#include <string>
      std::string greeting(100, 120);' | g++ -O2 -fPIC -c -x c++ - -o common.o
    g++ -shared common.o -o libone.so
    calls main | exe app ${kind} common.o -L. -lone -lstdc++ "$BESIDE"`);
  expect(built.run('app')).toContain('double free');
  expect(built.finding(RULE, 'app')).toMatchObject({
    severity: 'error',
    symbols: ['_Z8greetingB5cxx11'],
  });
});

test('stays quiet on C variables, Fortran COMMON, copy relocations and _end', () => {
  const built = fixture(`
    printf 'subroutine bump()\\ncommon /state/ n\\nn = n + 1\\nend\\n' > common.f90
    gfortran -c -fPIC common.f90
    for name in one two; do
      echo "int count; extern char _end[]; char *end = _end;
        __attribute__((constructor)) static void start(void) { count++; }
        const char *$name(void) { return count == 2 ? \\"shared\\" : \\"apart\\"; }" | so lib$name.so common.o
    done
    { echo 'extern int count; int peek(void) { return count; }'; calls main one two; } |
      exe app libone.so libtwo.so "$BESIDE"`);
  expect(built.run('app')).toBe('one=shared two=shared');
  expect(built.findings('app')).toEqual([]);
});
