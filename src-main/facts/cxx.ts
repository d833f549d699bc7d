// Names of the Itanium C++ ABI, and of the C++ runtimes.

export const isCxxName = (name: string) => name.startsWith('_Z');

/** The prefixes of the symbols that a compiler makes for a type. The type's own name follows. */
export const TYPE_SYMBOL = { any: '_ZT', vtable: '_ZTV', info: '_ZTI', name: '_ZTS' };

/** A type is compared by the address of one of these two. */
export const identifiesType = (name: string) =>
  name.startsWith(TYPE_SYMBOL.info) || name.startsWith(TYPE_SYMBOL.name);

/** What a mangled name shows of the thing that it names. */
export const CXX_NAME_OF = {
  vtableOrTypeinfo: /^_ZT[VI]/,
  dataMember: /^_ZN.*\d[A-Za-z_]\w*E$/,
  template: /^_Z.*I.+E/,
};

/** A static variable inside a function. */
export const isLocalStatic = (name: string) => name.startsWith('_ZZ');
/** The name that a function would have if it were declared `static`. */
export const asFileStatic = (name: string) => name.replace(/^_Z(?=\d)/, '_ZL');

export const INTERNAL_LINKAGE = /^_Z(GV)?Z?L|12_GLOBAL__N_|[\dE]L\d+[a-zA-Z_]|\./;
export const LOCAL_OR_TEMPLATE_STATIC = /^_Z(GV)?(Z|N.+I.+E\d+\w+E$)/;

export const FUNCTION_STATIC = /^_Z(GV)?Z/;

export const isGuard = (name: string) => name.startsWith('_ZGV');
/** The variable that a guard is for. Any other name is given back. */
export const guardedBy = (name: string) => name.replace(/^_ZGV/, '_Z');
export const guardOf = (name: string) => `_ZGV${name.slice(2)}`;

/** A name in libc++'s namespace, std::__1. */
export const isOfLibcxx = (name: string) => name.includes('St3__1');
/** A name that depends on _GLIBCXX_USE_CXX11_ABI=1. */
export const hasCxx11Abi = (name: string) => name.includes('cxx11');

const STANDARD_NAMESPACE = '(S[tsiodab]|9__gnu_cxx|10__cxxabiv1|14__gnu_internal)';

/** The standard library's functions, variables and types. */
export const STANDARD_LIBRARY = new RegExp(`^_Z(GV|T[VIS])?Z?N?K?${STANDARD_NAMESPACE}`);

/** The calls that a compiler writes for exceptions, guards and destructors. */
export const CXX_ABI_CALL = /^(__cxa_|__gxx_)/;
export const DYNAMIC_CAST = '__dynamic_cast';

const RUNTIME_NAME = new RegExp(
  `${CXX_ABI_CALL.source}|^(${DYNAMIC_CAST}$|_Unwind_|__(de)?register_frame|_ZG?T?[VISTCt]?N?K?${STANDARD_NAMESPACE})`,
);
export const isCxxRuntimeName = (name: string) => RUNTIME_NAME.test(name);

export const REPLACEABLE_OPERATOR = /^_Z(n[wa]m|d[la]Pv)/;

/** A reference that only C++ code makes. */
export const MADE_BY_CXX = /^(_Z|__gxx_personality)/;

/** A constructor calls it to have its object destroyed at exit. */
export const REGISTER_DESTRUCTOR = '__cxa_atexit';
/** A function calls these around the first initialisation of a static variable. */
export const GUARD_CALLS = { prefix: '__cxa_guard_', release: '__cxa_guard_release' };

export const THROWS = /^__cxa_(throw|rethrow|begin_catch|end_catch)$/;
export const ASKS_FOR_EXCEPTION =
  /^(_ZSt\d+(current|rethrow|uncaught)_exception|_ZNSt(15__|13)exception_ptr|__cxa_current_exception_type)/;
export const STREAMS_AND_LOCALE =
  /^_Z(NK?(S[oid]|St(6locale|8ios_base|9basic_ios))|St9use_facet|St4c(out|err))/;
/** The number of a locale facet. As a GNU_UNIQUE symbol it is one for the whole process. */
export const FACET_ID = /^_ZNSt.*E2idE$/;

export const TYPEINFO_VTABLE = /^_ZTVN10__cxxabiv1\d+__((si_|vmi_)?class|enum)_type_infoE$/;
export const COMPARES_TYPES = /^(__dynamic_cast|__gxx_personality_v0|_ZTVN10__cxxabiv1\w+)$/;
/** A type of one source file, or of one function, is another type in each file. */
export const LOCAL_TYPE = /^\*|^Z|_GLOBAL__N_|\$_\d/;
