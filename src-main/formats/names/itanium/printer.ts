import { cached } from '../../../base/collections.ts';
import { UNREADABLE, childrenOf, type NamedFunction, type Node, type Signature } from './tree.ts';

/** Back-references let 300 mangled bytes stand for gigabytes of text. */
const MOST_STEPS = 200_000;
const LONGEST_TEXT = 1 << 20;

/** The template arguments of the function being printed, and of those around it. */
type Scope = { args: Node[]; outer: Scope } | null;

/** `int (*) [3]`, but `int [3]`. */
const grouped = (declarator: string) =>
  declarator === '' || declarator.startsWith(' [') ? declarator : ` (${declarator.trimStart()})`;

export class Printer {
  #steps = 0;
  #parameterUses = 0;
  #packIndex = 0;
  #isInLambda = false;
  /** The arguments of the innermost template whose name is being printed. */
  #ownArguments: Node[] = [];
  /** As in c++filt, a `T&` that comes again by a back-reference means what it meant at first. */
  readonly #firstScopes = new Map<Node, Scope>();

  /** A function is printed without its result type, which would hide its name in a list. */
  whole(entity: Node): string {
    const isFunction = typeof entity !== 'string' && entity.kind === 'function';
    return isFunction ? this.#function(entity, null, false) : this.#print(entity, null);
  }

  /**
   * C++ writes a type around what it declares, as in `void (*name)(int)`. So types are printed from
   * the inside out: `declarator` is the text so far, to which this node adds its own part.
   */
  #print(node: Node, scope: Scope, declarator = ''): string {
    if (typeof node === 'string') return node + declarator;
    if (++this.#steps > MOST_STEPS || declarator.length > LONGEST_TEXT) throw UNREADABLE;
    switch (node.kind) {
      case 'modified': {
        // `T const`, where T is const already.
        const isRepeated = node.modifier !== '*' && declarator.startsWith(node.modifier);
        return this.#print(node.of, scope, (isRepeated ? '' : node.modifier) + declarator);
      }
      case 'reference':
        return this.#reference(node.of, node.sign, scope, declarator);
      case 'member-pointer':
        return this.#print(node.of, scope, ` ${this.#print(node.owner, scope)}::*${declarator}`);
      case 'array':
        return this.#array(node.of, this.#print(node.size, scope), scope, declarator);
      case 'signature':
        return this.#signature(node, scope, grouped(declarator) || ' ');
      case 'parameter':
        this.#parameterUses++;
        if (this.#isInLambda) return `auto:${node.index + 1}${declarator}`;
        return this.#print(this.#argument(node.index, scope), scope?.outer ?? null, declarator);
      default:
        return this.#plainOnce(node, scope) + declarator;
    }
  }

  /** Most of a long name is back-references. A part with no `T_` in it reads the same each time. */
  #plainOnce(node: Exclude<Node, string>, scope: Scope): string {
    const isTemplate = node.kind === 'template';
    if (isTemplate && node.printed !== undefined) return node.printed;
    const usesBefore = this.#parameterUses;
    const printed = this.#plain(node, scope);
    if (printed.length > LONGEST_TEXT) throw UNREADABLE;
    if (isTemplate && this.#parameterUses === usesBefore) node.printed = printed;
    return printed;
  }

  #plain(node: Exclude<Node, string>, scope: Scope): string {
    switch (node.kind) {
      case 'text':
        return node.parts.reduce<string>((all, part) => all + this.#print(part, scope), '');
      case 'operand': {
        const { of } = node;
        const isBare = typeof of === 'string' || (of.kind === 'text' && of.isBare);
        return isBare ? this.#print(of, scope) : `(${this.#print(of, scope)})`;
      }
      case 'template':
        return this.#template(node.name, node.args, scope);
      case 'conversion':
        return `operator ${this.#print(node.of, { args: this.#ownArguments, outer: scope })}`;
      case 'expansion':
        return this.#expansion(node.of, scope);
      case 'pack-size':
        return String(this.#packIn(node.of, scope)?.length ?? 0);
      case 'lambda':
        return `{lambda(${this.#lambdaParameters(node.parameters, scope)})#${node.number}}`;
      case 'function':
        return this.#function(node, scope, true);
      default:
        return this.#list(childrenOf(node), scope);
    }
  }

  #list(items: Node[], scope: Scope): string {
    let all = '';
    for (const item of items) {
      const printed = this.#print(item, scope);
      // An empty pack leaves no comma behind.
      all = all && printed ? `${all}, ${printed}` : all || printed;
      if (all.length > LONGEST_TEXT) throw UNREADABLE;
    }
    return all;
  }

  #template(name: Node, args: Node[], scope: Scope): string {
    this.#ownArguments = args;
    const before = this.#print(name, scope);
    const inside = this.#list(args, scope);
    return `${before}${before.endsWith('<') ? ' ' : ''}<${inside}${inside.endsWith('>') ? ' ' : ''}>`;
  }

  #function({ name, signature, args }: NamedFunction, scope: Scope, hasResult: boolean): string {
    const inner = args ? { args, outer: scope } : scope;
    // Printed first, as in c++filt, for the sake of `#firstScopes`.
    if (signature.result !== null) this.#print(signature.result, inner);
    const shown = hasResult ? signature : { ...signature, result: null };
    return this.#signature(shown, inner, ` ${this.#print(name, scope)}`).trimStart();
  }

  #signature({ result, parameters, qualifiers }: Signature, scope: Scope, name: string): string {
    const after = qualifiers.map((qualifier) => this.#print(qualifier, scope)).join('');
    return this.#print(result ?? '', scope, `${name}(${this.#list(parameters, scope)})${after}`);
  }

  #array(element: Node, size: string, scope: Scope, declarator: string): string {
    // A const array is an array of const elements.
    const [qualifiers = ''] = /^( const| volatile)*/.exec(declarator) ?? [];
    const rest = declarator.slice(qualifiers.length);
    const sized = rest.endsWith(']') && /^ [[(]/.test(rest) ? rest : `${grouped(rest)} `;
    return this.#print(element, scope, `${qualifiers}${sized}[${size}]`);
  }

  /** A reference to a reference is `&&` only if both are. */
  #reference(target: Node, sign: string, scope: Scope, declarator: string): string {
    if (typeof target !== 'string' && target.kind === 'parameter' && !this.#isInLambda) {
      this.#parameterUses++;
      const first = cached(this.#firstScopes, target, () => scope);
      return this.#reference(
        this.#argument(target.index, first),
        sign,
        first?.outer ?? null,
        declarator,
      );
    }
    if (typeof target !== 'string' && target.kind === 'reference') {
      return this.#reference(target.of, sign === '&' ? sign : target.sign, scope, declarator);
    }
    return this.#print(target, scope, sign + declarator);
  }

  #argument(index: number, scope: Scope): Node {
    const argument = scope?.args[index];
    const isPack = typeof argument === 'object' && argument.kind === 'pack';
    const found = isPack ? argument.items[this.#packIndex] : argument;
    if (found === undefined) throw UNREADABLE;
    return found;
  }

  #packIn(node: Node, scope: Scope): Node[] | undefined {
    if (typeof node === 'string' || node.kind === 'expansion') return undefined;
    if (++this.#steps > MOST_STEPS) throw UNREADABLE;
    if (node.kind === 'parameter') {
      this.#parameterUses++;
      const argument = scope?.args[node.index];
      return typeof argument === 'object' && argument.kind === 'pack' ? argument.items : undefined;
    }
    for (const child of childrenOf(node)) {
      const pack = this.#packIn(child, scope);
      if (pack) return pack;
    }
    return undefined;
  }

  #expansion(pattern: Node, scope: Scope): string {
    const pack = this.#isInLambda ? undefined : this.#packIn(pattern, scope);
    if (!pack) return `${this.#print({ kind: 'operand', of: pattern }, scope)}...`;
    const outerIndex = this.#packIndex;
    const printed = pack.map((_, index) => {
      this.#packIndex = index;
      return this.#print(pattern, scope);
    });
    this.#packIndex = outerIndex;
    return printed.join(', ');
  }

  /** In a generic lambda's parameters, `T_` is its own first `auto`. */
  #lambdaParameters(parameters: Node[], scope: Scope): string {
    const wasInLambda = this.#isInLambda;
    this.#isInLambda = true;
    const printed = this.#list(parameters, scope);
    this.#isInLambda = wasInLambda;
    return printed;
  }
}
