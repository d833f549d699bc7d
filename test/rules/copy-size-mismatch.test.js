import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../support/findings.js';

const RULE = 'copy-size-mismatch';
const LINK = `link() { exe $1 $2/libtable.so <<'END'
int printf(const char *, ...), last(void);
extern int table[];
int main(void) { printf("%d %d", table[0], last()); }
END
}`;

describe("a library's variable", () => {
  let built;
  beforeAll(() => {
    built = fixture(`${LINK}
      for size in 2 4 8; do
        echo "int table[$size] = {[0 ... $size - 1] = 7}; int last(void) { return table[$size - 1]; }" |
          so size$size/libtable.so
      done
      link app size4`);
  });

  test('that has grown is cut short, until the program is relinked or gets its own library', () => {
    const environment = { libraryPath: ['./size8'] };
    expect(built.run('app', environment)).toMatch(/^7 0 .*different size in shared object/);
    const finding = built.finding(RULE, 'app', environment);
    expect(finding).toMatchObject({ severity: 'error', symbols: ['table'] });
    expect(finding.evidence[0]).toBe('table has 16 bytes in app and 32 in libtable.so');
    expect(built.run('app', finding.tryFix)).toBe('7 7');

    built.build(`${LINK}\nlink relinked size8`);
    expect(built.run('relinked', environment)).toBe('7 7');
    expect(built.findings('relinked', environment)).toEqual([]);
  });

  test('that has shrunk is a warning', () => {
    expect(built.run('app', { libraryPath: ['./size2'] })).toBe('7 7');
    expect(built.finding(RULE, 'app', { libraryPath: ['./size2'] }).severity).toBe('warning');
  });
});
