import { CASTS, LITERAL_SUFFIXES, OPERATORS } from './codes.ts';
import { isDigit } from './cursor.ts';
import { UNREADABLE, bare, list, operand, text, type Node } from './tree.ts';
import { TypeReader } from './types.ts';

const FLOATS = ['float', 'double', 'long double', '__float128', 'half'];

const isKind = <K extends string>(node: Node, kind: K): node is Extract<Node, { kind: K }> =>
  typeof node !== 'string' && node.kind === kind;

/** Reads a whole name. Expressions come as template arguments, and inside `decltype`. */
export class Reader extends TypeReader {
  readonly #hasOldScopes: boolean;

  /** Before GCC 11, `A::b` in an expression had a form that begins just as today's does. */
  constructor(mangled: string, hasOldScopes: boolean) {
    super(mangled);
    this.#hasOldScopes = hasOldScopes;
  }

  /** `clones` are the suffixes that an optimizer adds, such as `.cold` or `.isra.0`. */
  whole(): { entity: Node; clones: string[] } {
    this.expect('_Z');
    const entity = this.entity();
    const clones: string[] = [];
    while (this.next !== '') {
      const clone = this.match(/\.[a-z_\d]+(\.\d+)*/y);
      if (!clone) throw UNREADABLE;
      clones.push(clone);
    }
    return { entity, clones };
  }

  protected templateArgument(): Node {
    // Clang may say what kind of parameter takes the argument. That is not shown.
    if (this.skips('Tn')) this.type();
    else if (this.skips('Tk')) this.name();
    else if (!this.skips('Ty') && !this.skips('Tp')) return this.#argument();
    return this.templateArgument();
  }

  #argument(): Node {
    if (this.next === 'L') return this.#literal();
    if (this.skips('J') || this.skips('I')) {
      return { kind: 'pack', items: this.until('E', () => this.templateArgument()) };
    }
    if (!this.skips('X')) return this.type();
    const expression = this.expression();
    this.expect('E');
    return expression;
  }

  protected expression(): Node {
    if (this.next === 'L') return this.#literal();
    if (this.next === 'T') return this.templateParameter();
    if (isDigit(this.next) || this.nextTwo === 'on') return this.#memberName();
    if (this.skips('fpT')) return 'this';
    if (this.match(/f(p|L\d+p)[rVK]*/y)) return `{parm#${this.ordinal() + 1}}`;
    if (this.skips('sr')) return this.#scopedName();
    if (this.skips('gs')) return text('::', this.expression());
    return this.#typeOperation() ?? this.#packOperation() ?? this.#operation();
  }

  #expressions(end = 'E'): Node {
    return list(this.until(end, () => this.expression()));
  }

  #literal(): Node {
    this.expect('L');
    if (this.match(/_?Z/y)) {
      const entity = this.entity();
      this.expect('E');
      return entity;
    }
    const type = this.type();
    const value = (this.match(/[^E]*/y) ?? '').replace(/^n/, '-');
    this.expect('E');
    if (value === '') return type;
    const name = typeof type === 'string' ? type : '';
    const suffix = LITERAL_SUFFIXES.get(name);
    if (suffix !== undefined) return text(value + suffix);
    if (name === 'bool') return text(value === '0' ? 'false' : 'true');
    return text('(', type, ')', FLOATS.includes(name) ? `[${value}]` : value);
  }

  #memberName(scope?: Node): Node {
    const name = this.skips('dn') ? text('~', this.type()) : this.unqualifiedName().node;
    const scoped = scope === undefined ? name : bare(scope, '::', name);
    if (this.next !== 'I') return scoped;
    return { kind: 'template', name: scoped, args: this.templateArguments() };
  }

  #scopedName(): Node {
    if (this.#hasOldScopes || !isDigit(this.next)) return this.#memberName(this.type());
    let scope = this.#memberName();
    while (!this.skips('E')) scope = this.#memberName(scope);
    return this.#memberName(scope);
  }

  /** An operation that names a type. */
  #typeOperation(): Node | null {
    const cast = this.coded(CASTS);
    if (cast) return text(cast, '<', this.type(), '>(', this.expression(), ')');
    if (this.skips('st')) return text('sizeof (', this.type(), ')');
    if (this.skips('at')) return text('alignof (', this.type(), ')');
    if (this.skips('ti')) return text('typeid (', this.type(), ')');
    if (this.skips('tl')) return bare(this.type(), '{', this.#expressions(), '}');
    if (this.skips('il')) return bare('{', this.#expressions(), '}');
    if (this.skips('cv')) {
      const type = this.type();
      const value = this.skips('_') ? this.#expressions() : this.expression();
      return text('(', type, ')', operand(value));
    }
    if (!this.match(/n[wa]/y)) return null;
    const placement = this.skips('_') ? '' : text(operand(this.#expressions('_')), ' ');
    const type = this.type();
    if (this.skips('pi')) return text('new ', placement, type, operand(this.#expressions()));
    return text('new ', placement, type, this.skips('E') ? '' : this.expression());
  }

  #packOperation(): Node | null {
    if (this.skips('sp')) return { kind: 'expansion', of: this.expression() };
    if (this.skips('sZ')) return { kind: 'pack-size', of: this.expression() };
    const fold = this.match(/f[lrLR]/y);
    if (!fold) return null;
    const sign = this.coded(OPERATORS)?.sign;
    if (!sign) throw UNREADABLE;
    const first = operand(this.expression());
    if (fold === 'fl') return text('(...', sign, first, ')');
    if (fold === 'fr') return text('(', first, sign, '...)');
    return text('(', first, sign, '...', sign, operand(this.expression()), ')');
  }

  #operation(): Node {
    if (this.skips('tr')) return text('throw');
    if (this.skips('te')) return text('typeid (', this.expression(), ')');
    if (this.skips('nx')) return text('noexcept(', this.expression(), ')');
    if (this.skips('di')) return text('.', this.identifier(), '=', operand(this.expression()));
    if (this.skips('u')) {
      const name = this.identifier();
      return text(name, '(', list(this.until('E', () => this.templateArgument())), ')');
    }
    const operator = this.coded(OPERATORS);
    if (!operator) throw UNREADABLE;
    if (operator.operands === 1) return this.#unary(operator.sign);
    if (operator.operands === 2) return this.#binary(operator.sign);
    const condition = operand(this.expression());
    return text(condition, '?', operand(this.expression()), ' : ', operand(this.expression()));
  }

  #unary(sign: string): Node {
    const isPostfix = (sign === '++' || sign === '--') && !this.skips('_');
    const value = this.expression();
    if (isPostfix) return text(operand(value), sign);
    if (sign === '&' && isKind(value, 'function')) {
      // The address of a function in a class or namespace is shown by its name alone.
      const { name, signature } = value;
      const isScoped = isKind(name, 'text') && name.isBare;
      if (isScoped && signature.qualifiers.length === 0) return text('&', name);
    }
    return text(sign, /^\w/.test(sign) ? ' ' : '', operand(value));
  }

  #binary(sign: string): Node {
    const left = this.expression();
    if (sign === '()') {
      const callee = isKind(left, 'function') ? left.name : left;
      return text(operand(callee), '(', this.#expressions(), ')');
    }
    const right = this.expression();
    if (sign === '[]') return text(operand(left), '[', right, ']');
    const whole = text(operand(left), sign, operand(right));
    // A bare > would close the template's arguments.
    return sign === '>' ? operand(whole) : whole;
  }
}
