// The options of compiler drivers, as far as they bear on a link. Intel's rows follow ifx
// itself, hipcc's its script, and NVHPC's and Cray's published makefiles. nvcc's are in nvcc-options.ts.
import type { Dialect } from '../../../facts/compiler-drivers.ts';

interface OptionTable {
  /** The next word is the option's value, and no input. */
  withValue: Set<string>;
  /** At most these add libraries and folders of the vendor's own. */
  known: RegExp;
  /** The driver hands these to the linker as they are. */
  forLinker: RegExp;
}

const names = (text: string) => text.trim().split(/\s+/);
const anyOf = (patterns: string) => new RegExp(`^(${names(patterns).join('|')})$`);
const NONE = /(?!)/;

const GNU_WITH_VALUE = names(`
  -o -l -L -u -z -e -T -B -x -I -D -U -J -MF -MT -MQ -include -imacros -isystem -iquote -idirafter
  -isysroot -Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm -target --target --param -specs
  --sysroot -rpath -wrapper -dumpbase -dumpdir -Xopenmp-target -Xoffload-linker -Xarch_host
  -Xarch_device -Xcuda-ptxas`);

function table(withValue: string, known: string, forLinker = NONE): OptionTable {
  return {
    withValue: new Set([...GNU_WITH_VALUE, ...names(withValue)]),
    known: anyOf(known),
    forLinker,
  };
}

export const OPTION_TABLES: Record<Exclude<Dialect, 'nvcc'>, OptionTable> = {
  gnu: { withValue: new Set(GNU_WITH_VALUE), known: NONE, forLinker: NONE },
  nvhpc: table(
    '-module -tp -ta -gpu -R -Mmpi -mcmodel --diag_suppress --diag_warning --diag_error --gcc-toolchain',
    `-(no)?(acc|mp|stdpar|cuda|cudalib|gpu|ta|tp|target|acclibs|cudaforlibs)(=.*)? -tp-.* -M[a-z].*
    -fast(sse)? -[ir][248] -module -K.* -(no)?traceback -(no)?byteswapio -(fortran|pgf90|c\\+\\+|pgc\\+\\+)libs
    -static-nvidia -Bstatic_pgi -noswitcherror --c\\+\\+\\d+ --diag_.* --display_error_number -gopt
    -mcmodel -C -silent -pgf77libs -(no)?nvmalloc`,
    /^-(B(static|dynamic)|R.*)$/,
  ),
  intel: table(
    `-assume -align -check -convert -warn -debug -fp-model -fp-speculation -module -names
    -stand -real-size -integer-size -double-size -ccdefault -diag-disable -diag-enable -diag-error
    -diag-warning -Xs -Xsycl-target-backend -Xsycl-target-linker
    -Xopenmp-target-backend -arch -reentrancy -rounding-mode -show -debug-parameters -allow -Qinstall
    -mllvm-lto -error-limit -fpscomp -extend-source -noextend-source -nocheck -heap-arrays -qopt-report
    -mcmodel -watch -gen-interfaces -diag-error-limit -diag-remark`,
    `-(no)?(assume|align|check|convert|warn|debug|module|names|init|stand|traceback|save|auto|zero|fpp)
    -(real|integer|double)-size -ccdefault -fp-.* -diag-.* -[ir](2|4|8|16) -heap-arrays(=.*)? -a?x[A-Za-z].*
    -q.* -openmp -(mkl|ipp|tbb|daal|coarray|parallel)(=.*)? -(no-)?(ip|ipo|vec|prec-div|prec-sqrt|ftz|fma)
    -(static|shared)-intel -static_mpi -cxxlib(=.*)? -nofor[-_]main -unroll.* -extend-source(=.*)?
    -(no)?(free|fixed|list|logo) -e(90|95|03|08|18) -standard-semantics -restrict -sox -wd.*
    -X(s|sycl-|openmp-).* -(arch|rounding-mode|allow|what|common-args|autodouble|auto-scalar|vms)
    -(no)?(reentrancy|debug-parameters|error-limit|fpscomp|extend-source|pad(-source)?|recursive|keep)
    -(no)?(fltconsistency|d-lines|altparam|mixed-str-len-arg|standard-realloc-lhs|(fp|int)constant)
    -(no)?(gen-interfaces|watch|threads)([:=].*)? -(no-)?(ansi-alias|wrap-margin|scalar-rep|heap-arrays)
    -(no-)?(gen-dep|device-math-lib|intel-lib|cxxlib).* -(list|init|vec|inline|coarray|ipo|Zp|pc)[-=\\w].*
    -use-(ms)?asm -safe-cray-ptr -nolib-inline -mllvm-lto -Qinstall -mcmodel -nodefines -nolibsycl`,
    /^-B(static|dynamic)$/,
  ),
  cray: table(
    '-h -N -O -G -K -R -A -Q -b -d -f -m -M -p -r -s',
    `-[hNOGKRAQbmMprs] -h.+ -N\\d+ -[ed][A-Za-z0-9]* -[KRrs](trap=.*|[a-dmps]+|(real|integer|default)\\d+)
    -(craype-verbose|dynamic|default64|(no)?openmp) -[GMm]\\d[\\d,]* -[de] -target-(cpu|accel|network)=.* --cray-bypass-pkgconfig`,
  ),
  hip: table(
    '--offload-arch --amdgpu-target --rocm-path --hip-path',
    `--(offload-|amdgpu-target|rocm-|hip-|gpu-|cuda-gpu-arch).* -(no-hip-rt|nogpulib|nogpuinc)
    -use_fast_math -use-(static|shared)lib --hipcc-.* --amdhsa-code-object-version=.* --rtlib=.*
    --?unwindlib=.*`,
  ),
};

/** The options whose effect on a link is modelled. */
export const MODELLED = anyOf(`
  -[oLBuzeTrs] -rpath -shared(-libgcc)? -static(-pie|-lib(gcc|stdc\\+\\+|gfortran|quadmath))?
  -(no-)?pie -rdynamic -pthread -nostd(lib|inc.*) -nostartfiles -nodefaultlibs -stdlib=.* --?coverage
  --ld-path=.*`);

export const COMPILER_ONLY = anyOf(`
  -[OgWfmDUIJM].* -[wv] --?std=.* -i(nclude|macros|system|quote|dirafter).* -pipe -pedantic.* -ansi
  -(no)?cpp --param.* -X(assembler|preprocessor|clang) -Qunused-arguments -save-temps.*
  -dump(base|dir) -undef`);

/** Other compilers' options, which only look like GCC's families -f, -m and -M. */
export const NOT_GCCS = anyOf('-(module|mp|mkl|fast|fpp)(=.*)? -fp-.* -M[a-z].*');

/** These add libraries that are not modelled. */
export const ADDS_RUNTIME = anyOf(`
  -f(sanitize=|profile-instr|profile-generate=|offload|openmp=|openmp-targets|coarray=lib|sycl).*
  -f(gnu-tm|tree-parallelize-loops=.*|split-stack) -mx?32 -pg?`);

/** An MPI wrapper runs the compiler, or reads the script, that these name. */
export const CHOOSES_PROGRAM = /^-(cc|CC|cxx|fc|f77|f90|config|profile|mpe)=/;

/** With one of these a driver stops before the link. */
export const NO_LINK = anyOf(`
  -[cSE] -MM? -fsyntax-only --version --help -dump(specs|(full)?version|machine) -print-.*
  --?showme.* -show --genco --(cxx|ld)flags --short-version -(syntax|preprocess)-only -dryrun`);
