// C++ compilers on Linux encode a name and its signature by the Itanium ABI: `geo::Box<int>::put(int)`
// becomes `_ZN3geo3BoxIiE3putEi`. To keep such names short, `S_`, `S0_`... stand for an earlier part
// of the name, and `T_`, `T0_`... for a template argument. What `T_` means depends on where it is
// used, so a name is first read into this tree, and only then printed.

/** A string is printed as it is. */
export type Node =
  | string
  /** The parts, one after the other. `isBare`: as an operand it needs no parentheses. */
  | { kind: 'text'; parts: Node[]; isBare: boolean }
  /** The items with commas between them. */
  | { kind: 'list'; items: Node[] }
  | { kind: 'operand'; of: Node }
  /** The printer keeps its text in `printed`, if that is the same wherever it is used. */
  | { kind: 'template'; name: Node; args: Node[]; printed?: string }
  /** `T_` */
  | { kind: 'parameter'; index: number }
  /** The arguments that a variadic template was given. */
  | { kind: 'pack'; items: Node[] }
  /** The pattern, once for each item of the pack in it. */
  | { kind: 'expansion'; of: Node }
  | { kind: 'pack-size'; of: Node }
  | { kind: 'lambda'; parameters: Node[]; number: number }
  /** `operator T`, whose `T_` is an argument that follows it. */
  | { kind: 'conversion'; of: Node }
  /** `*`, ` const` and the like. */
  | { kind: 'modified'; of: Node; modifier: string }
  | { kind: 'reference'; of: Node; sign: '&' | '&&' }
  | { kind: 'member-pointer'; of: Node; owner: Node }
  | { kind: 'array'; of: Node; size: Node }
  | Signature
  | NamedFunction;

export interface Signature {
  kind: 'signature';
  result: Node | null;
  parameters: Node[];
  /** ` const`, ` &&`, ` noexcept` */
  qualifiers: Node[];
}

export interface NamedFunction {
  kind: 'function';
  name: Node;
  signature: Signature;
  /** What `T_` stands for in the signature, if the function is a template. */
  args: Node[] | null;
}

export const text = (...parts: Node[]): Node => ({ kind: 'text', parts, isBare: false });
export const bare = (...parts: Node[]): Node => ({ kind: 'text', parts, isBare: true });
export const list = (items: Node[]): Node => ({ kind: 'list', items });
export const operand = (of: Node): Node => ({ kind: 'operand', of });

export function childrenOf(node: Exclude<Node, string>): Node[] {
  switch (node.kind) {
    case 'text':
      return node.parts;
    case 'list':
    case 'pack':
      return node.items;
    case 'template':
      return [node.name, ...node.args];
    case 'member-pointer':
      return [node.owner, node.of];
    case 'array':
      return [node.size, node.of];
    case 'signature':
      return [node.result ?? '', ...node.parameters];
    case 'function':
      return [node.name, node.signature];
    case 'parameter':
    case 'lambda':
      return [];
    default:
      return [node.of];
  }
}

/** Thrown for a name that is not understood. Made once, since a stack trace is slow to take. */
export const UNREADABLE = new Error('not a C++ name');
