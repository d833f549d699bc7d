// The fixed abbreviations of the Itanium ABI, with the spellings that c++filt gives them.

export const BUILTIN_TYPES = new Map(
  Object.entries({
    a: 'signed char',
    b: 'bool',
    c: 'char',
    d: 'double',
    e: 'long double',
    f: 'float',
    g: '__float128',
    h: 'unsigned char',
    i: 'int',
    j: 'unsigned int',
    l: 'long',
    m: 'unsigned long',
    n: '__int128',
    o: 'unsigned __int128',
    s: 'short',
    t: 'unsigned short',
    v: 'void',
    w: 'wchar_t',
    x: 'long long',
    y: 'unsigned long long',
    z: '...',
    Da: 'auto',
    Dc: 'decltype(auto)',
    Dd: 'decimal64',
    De: 'decimal128',
    Df: 'decimal32',
    Dh: 'half',
    Di: 'char32_t',
    Dn: 'decltype(nullptr)',
    Ds: 'char16_t',
    Du: 'char8_t',
  }),
);

const TRAITS = 'char, std::char_traits<char>';

/** `short` is how nm and the linker print it. */
export const STANDARD_NAMES = new Map<string, { name: string; args?: string; short?: string }>([
  ['Sa', { name: 'allocator' }],
  ['Sb', { name: 'basic_string' }],
  ['Ss', { name: 'basic_string', args: `<${TRAITS}, std::allocator<char> >`, short: 'string' }],
  ['Si', { name: 'basic_istream', args: `<${TRAITS} >`, short: 'istream' }],
  ['So', { name: 'basic_ostream', args: `<${TRAITS} >`, short: 'ostream' }],
  ['Sd', { name: 'basic_iostream', args: `<${TRAITS} >`, short: 'iostream' }],
]);

const withOperands = (operands: number, signs: Record<string, string>) =>
  Object.entries(signs).map(([code, sign]) => [code, { sign, operands }] as const);

export const OPERATORS = new Map([
  ...withOperands(1, { ps: '+', ng: '-', ad: '&', de: '*', co: '~', nt: '!', pp: '++', mm: '--' }),
  ...withOperands(1, { dl: 'delete', da: 'delete[]', aw: 'co_await', tw: 'throw' }),
  ...withOperands(1, { sz: 'sizeof', az: 'alignof' }),
  ...withOperands(2, { pl: '+', mi: '-', ml: '*', dv: '/', rm: '%', ls: '<<', rs: '>>' }),
  ...withOperands(2, { an: '&', or: '|', eo: '^', aa: '&&', oo: '||', cm: ',', aS: '=' }),
  ...withOperands(2, { pL: '+=', mI: '-=', mL: '*=', dV: '/=', rM: '%=', lS: '<<=', rS: '>>=' }),
  ...withOperands(2, { aN: '&=', oR: '|=', eO: '^=', ix: '[]', cl: '()' }),
  ...withOperands(2, { eq: '==', ne: '!=', lt: '<', gt: '>', le: '<=', ge: '>=', ss: '<=>' }),
  ...withOperands(2, { dt: '.', pt: '->', ds: '.*', pm: '->*' }),
  ...withOperands(3, { qu: '?', nw: 'new', na: 'new[]' }),
]);

export const CASTS = new Map([
  ['sc', 'static_cast'],
  ['dc', 'dynamic_cast'],
  ['cc', 'const_cast'],
  ['rc', 'reinterpret_cast'],
]);

/** Integers of these types are written as in source, and others with a cast. */
export const LITERAL_SUFFIXES = new Map([
  ['int', ''],
  ['unsigned int', 'u'],
  ['long', 'l'],
  ['unsigned long', 'ul'],
  ['long long', 'll'],
  ['unsigned long long', 'ull'],
]);

/** What the compiler makes for a type, a variable or a function. */
export const SPECIAL_NAMES = {
  type: new Map([
    ['TV', 'vtable for '],
    ['TT', 'VTT for '],
    ['TI', 'typeinfo for '],
    ['TS', 'typeinfo name for '],
    ['TF', 'typeinfo fn for '],
  ]),
  variable: new Map([
    ['TH', 'TLS init function for '],
    ['TW', 'TLS wrapper function for '],
    ['GV', 'guard variable for '],
  ]),
  function: new Map([
    ['Th', 'non-virtual thunk to '],
    ['Tv', 'virtual thunk to '],
    ['Tc', 'covariant return thunk to '],
    ['GA', 'hidden alias for '],
  ]),
};
