import { UNREADABLE } from './tree.ts';

const ZERO = '0'.charCodeAt(0);

export function isDigit(character: string): boolean {
  const value = character.charCodeAt(0) - ZERO;
  return value >= 0 && value <= 9;
}

/** A place in a mangled name. Each method that reads also moves on. */
export class Cursor {
  protected readonly mangled: string;
  protected at = 0;

  constructor(mangled: string) {
    this.mangled = mangled;
  }

  /** The next character, or '' at the end. */
  protected get next(): string {
    return this.mangled.charAt(this.at);
  }

  protected get afterNext(): string {
    return this.mangled.charAt(this.at + 1);
  }

  protected get nextTwo(): string {
    return this.mangled.slice(this.at, this.at + 2);
  }

  protected skips(code: string): boolean {
    if (this.mangled.charCodeAt(this.at) !== code.charCodeAt(0)) return false;
    if (code.length > 1 && !this.mangled.startsWith(code, this.at)) return false;
    this.at += code.length;
    return true;
  }

  protected expect(code: string): void {
    if (!this.skips(code)) throw UNREADABLE;
  }

  /** `pattern` must be sticky. */
  protected match(pattern: RegExp): string | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.mangled)?.[0] ?? null;
    this.at += found?.length ?? 0;
    return found;
  }

  /** The table's value for the code that stands next. */
  protected coded<T>(table: Map<string, T>, length = 2): T | undefined {
    const value = table.get(this.mangled.slice(this.at, this.at + length));
    if (value !== undefined) this.at += length;
    return value;
  }

  protected digits(): string {
    const start = this.at;
    while (isDigit(this.next)) this.at++;
    return this.mangled.slice(start, this.at);
  }

  /** `_` is 0, `0_` is 1, and so on. */
  protected ordinal(): number {
    const digits = this.digits();
    this.expect('_');
    return digits === '' ? 0 : Number(digits) + 1;
  }

  /** A length, then that many characters. */
  protected countedText(): string {
    let length = 0;
    while (isDigit(this.next)) length = length * 10 + this.mangled.charCodeAt(this.at++) - ZERO;
    if (length === 0 || this.at + length > this.mangled.length) throw UNREADABLE;
    this.at += length;
    return this.mangled.slice(this.at - length, this.at);
  }

  protected until<T>(end: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.skips(end)) items.push(read());
    return items;
  }
}
