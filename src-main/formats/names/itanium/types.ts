import { BUILTIN_TYPES } from './codes.ts';
import { isDigit } from './cursor.ts';
import { NameReader } from './names.ts';
import { UNREADABLE, list, text, type Node, type Signature } from './tree.ts';

const MODIFIERS = new Map([
  ['P', '*'],
  ['C', ' _Complex'],
  ['G', ' _Imaginary'],
]);

const QUALIFIERS = new Map([
  ['r', ' restrict'],
  ['V', ' volatile'],
  ['K', ' const'],
]);

export abstract class TypeReader extends NameReader {
  protected abstract expression(): Node;

  protected type(): Node {
    const builtin = this.coded(BUILTIN_TYPES, this.next === 'D' ? 2 : 1) ?? this.#sizedNumber();
    if (builtin !== undefined) return builtin;
    if (!this.isAtSubstitution) return this.remembered(this.#compoundType());
    const name = this.substitution();
    if (this.next !== 'I') return name;
    return this.remembered({ kind: 'template', name, args: this.templateArguments() });
  }

  protected parameterTypes(): Node[] {
    const types: Node[] = [];
    while (!/^(E.?|\..?|[RO]E|)$/.test(this.nextTwo)) types.push(this.type());
    if (types.length === 0) throw UNREADABLE;
    return types.length === 1 && types[0] === 'void' ? [] : types;
  }

  /** In the order in which they are printed, which is the reverse of the name's. */
  protected qualifiers(): Node[] {
    const found: Node[] = [];
    for (let next = this.#qualifier(); next; next = this.#qualifier()) found.unshift(next);
    return found;
  }

  protected scopeType(): Node {
    return this.remembered(this.next === 'T' ? this.templateParameter() : this.#decltype());
  }

  protected templateParameter(): Node {
    this.expect('T');
    return { kind: 'parameter', index: this.ordinal() };
  }

  #qualifier(): Node | undefined {
    if (this.next !== 'D') return this.coded(QUALIFIERS, 1);
    if (this.skips('Do')) return ' noexcept';
    if (this.skips('Dx')) return ' transaction_safe';
    if (this.skips('DO'))
      return text(' noexcept(', list(this.until('E', () => this.expression())), ')');
    if (this.skips('Dw')) return text(' throw(', list(this.until('E', () => this.type())), ')');
    return undefined;
  }

  #sizedNumber(): string | undefined {
    if (this.next !== 'D') return undefined;
    if (this.skips('DF16b')) return 'std::bfloat16_t';
    const float = this.match(/DF\d+[_x]/y);
    if (float) return `_Float${float.slice(2).replace('_', '')}`;
    const integer = this.match(/D[BU]\d+_/y);
    if (!integer) return undefined;
    return `${integer[1] === 'U' ? 'unsigned ' : ''}_BitInt(${integer.slice(2, -1)})`;
  }

  #compoundType(): Node {
    const qualifiers = this.qualifiers();
    if (this.skips('F')) return this.#signature(qualifiers);
    if (qualifiers.length > 0) {
      const qualify = (of: Node, modifier: Node): Node => {
        if (typeof modifier !== 'string') throw UNREADABLE;
        return { kind: 'modified', of, modifier };
      };
      return qualifiers.reduce(qualify, this.type());
    }
    const modifier = this.coded(MODIFIERS, 1);
    if (modifier) return { kind: 'modified', of: this.type(), modifier };
    if (this.skips('R')) return { kind: 'reference', of: this.type(), sign: '&' };
    if (this.skips('O')) return { kind: 'reference', of: this.type(), sign: '&&' };
    if (this.skips('M')) return { kind: 'member-pointer', owner: this.type(), of: this.type() };
    if (this.skips('A')) return { kind: 'array', size: this.#size(), of: this.type() };
    if (this.skips('u')) return this.identifier();
    if (this.next === 'T') return this.#parameterType();
    if (this.next === 'D') return this.#extendedType();
    if (this.skips('U')) {
      const name = this.identifier();
      const args = this.next === 'I' ? this.templateArguments() : null;
      return text(this.type(), ' ', args ? { kind: 'template', name, args } : name);
    }
    if (!/[\dNZSL]/.test(this.next)) throw UNREADABLE;
    return this.name().node;
  }

  #signature(qualifiers: Node[]): Signature {
    // extern "C" is not shown.
    this.skips('Y');
    const result = this.type();
    const parameters = this.parameterTypes();
    if (this.skips('R')) qualifiers.push(' &');
    else if (this.skips('O')) qualifiers.push(' &&');
    this.expect('E');
    return { kind: 'signature', result, parameters, qualifiers };
  }

  #size(): Node {
    const size = isDigit(this.next) || this.next === '_' ? this.digits() : this.expression();
    this.expect('_');
    return size;
  }

  #parameterType(): Node {
    const name = this.templateParameter();
    // After `operator T`, the arguments are the operator's own.
    if (this.next !== 'I' || this.isInConversion) return name;
    this.seen.push(name);
    return { kind: 'template', name, args: this.templateArguments() };
  }

  #extendedType(): Node {
    if (this.skips('Dp')) return { kind: 'expansion', of: this.type() };
    if (!this.skips('Dv')) return this.#decltype();
    this.skips('_');
    const size = this.#size();
    return text(this.type(), ' __vector(', size, ')');
  }

  #decltype(): Node {
    if (!this.match(/D[tT]/y)) throw UNREADABLE;
    const expression = this.expression();
    this.expect('E');
    return text('decltype (', expression, ')');
  }
}
