import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';

const SYMBOL = '__sti___12_n_bodies_cpp_bc1207be';

describe('a constructor list that names a dropped initializer', () => {
  let built;
  beforeAll(() => {
    // Written by hand as NVHPC is reported to emit it; KEPT stands for a build without -Minline.
    built = fixture(`
      cat > body.c <<'END'
const char *state = "unset";
ATTRIBUTE void ${SYMBOL}(void);
__attribute__((section(".init_array"), used)) static void (*entry)(void) = ${SYMBOL};
const char *particles(void) { return state; }
#ifdef KEPT
void ${SYMBOL}(void) { state = "ready"; }
#endif
END
      so kept/libbody.so -DATTRIBUTE= -DKEPT < body.c
      so strong/libbody.so -DATTRIBUTE= < body.c
      so weak/libbody.so '-DATTRIBUTE=__attribute__((weak))' < body.c
      calls main particles | exe app kept/libbody.so
      calls main particles | exe fixed-address -no-pie '-DATTRIBUTE=__attribute__((weak))' body.c`);
  });

  test.each([
    ['./strong', `undefined symbol: ${SYMBOL}`, 'undefined symbol'],
    ['./weak', 'SIGSEGV', 'segmentation fault'],
  ])('in %s is one error that names the source file', (folder, death, symptom) => {
    expect(built.run('app', { libraryPath: [folder] })).toContain(death);
    const finding = built.finding('missing-initializer', 'app', { libraryPath: [folder] });
    expect(finding).toMatchObject({ severity: 'error', symbols: [SYMBOL] });
    expect(finding.symptom).toContain(symptom);
    expect(finding.fix).toContain('Rebuild n_bodies.cpp without -Minline');
  });

  test('in a program, where the linker fills the slot with 0, is an error too', () => {
    expect(built.run('fixed-address')).toBe('SIGSEGV');
    expect(built.finding('missing-initializer', 'fixed-address').severity).toBe('error');
  });

  test('is cured by a build that keeps it', () => {
    expect(built.run('app', { libraryPath: ['./kept'] })).toBe('particles=ready');
    expect(built.findings('app', { libraryPath: ['./kept'] })).toEqual([]);
  });
});
