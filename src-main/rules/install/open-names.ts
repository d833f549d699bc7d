// A name that a library or plug-in leaves undefined may be defined by the program that loads it.
// One process cannot tell; the install around it often can, and these are its verdicts on what
// unresolved-symbol found.
import { basename, dirname } from 'node:path';
import type { Load } from '../../analysis/install/loads.ts';
import { definersAround } from '../../analysis/install/neighbours.ts';
import { packageImportOf } from '../../analysis/install/python-imports.ts';
import { PYTHON_API, moduleOf } from '../../analysis/install/python.ts';
import { packageOf } from '../../analysis/install/records.ts';
import type { Survey } from '../../analysis/install/survey.ts';
import { importedNames, needsDirectly } from '../../analysis/objects.ts';
import { lacksProgram } from '../../analysis/unresolved.ts';
import { attempt } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { hashedName } from '../../formats/elf/hash.ts';
import type { Finding } from '../../model/finding.ts';
import type { Member } from '../../model/install.ts';
import type { Draft } from '../rule.ts';
import { isUsersLibrary } from '../shared/provenance.ts';
import { linkFlag, symbolList } from '../shared/wording.ts';

/** Interpreters export these to their modules, and are often installed apart from them. */
const OTHER_INTERPRETERS = /^(Perl_|PL_|lua[L_]|rb_|Rf_|R_|Tcl_|napi_|uv_|jl_|mex[A-Z]|mx[A-Z])/;

const isInterpreters = (name: string) => PYTHON_API.test(name) || OTHER_INTERPRETERS.test(name);

function leftToOthers(file: string, symbols: string[], definers: string[]) {
  return {
    severity: 'note',
    certainty: 'likely',
    message: `${basename(file)} takes ${symbolList(symbols)} from ${listed(definers)}, which it does not name as a need`,
    symptom: `None where that is loaded first. Otherwise: "undefined symbol: ${symbols[0]}".`,
    evidence: [],
    fix: `Link ${basename(file)} against ${listed(definers)}, unless its users are meant to choose.`,
    commands: definers.map(linkFlag),
    symbols,
  } satisfies Partial<Finding>;
}

/** A library that works only beside another, which it was not linked against. */
export function underlinkedDraft({ member, host }: Load): Draft | null {
  if (member.kind !== 'library' || host?.member.kind !== 'library') return null;
  const symbols = host.names.map(({ name }) => name);
  return {
    ...leftToOthers(member.path, symbols, [basename(host.member.path)]),
    objects: [member.path, host.member.path],
  };
}

/**
 * Whether one of a file's own libraries has other names of the same family, as libhdf5 has H5Fopen
 * beside H5Fdelete. The file was then built against another release of that library.
 */
function isStale({ process }: Load, referrer: string, symbols: string[]): boolean {
  const familyOf = (name: string) =>
    /^(_ZNK?\d+[a-zA-Z]{3}|[A-Z][A-Z\d]{2}|[a-z\d]{2,}_)/.exec(name)?.[0];
  const object = process.objects.find(({ path }) => path === referrer);
  const fromOwnLibraries = (object?.bindings ?? []).filter(
    ({ from, to }) => to && to !== from && isUsersLibrary(to) && needsDirectly(from, to),
  );
  const families = new Set(fromOwnLibraries.map(({ reference }) => familyOf(reference.name)));
  return symbols.every((name) => familyOf(name) !== undefined && families.has(familyOf(name)));
}

/**
 * Whether a file is an ordinary library, which must bring all that it uses. Some plug-ins are named
 * and placed like one. A packager has tested those; others show by leaving the same names open as
 * the plug-ins beside them.
 */
function isMeantToBeLinked(install: Survey, { member }: Load, symbols: string[]): boolean {
  const { machine, members } = install;
  const isPackaged =
    packageOf(machine, member.path) || /^\/(usr\/)?lib/.test(machine.spelledInside(member.path));
  if (member.kind === 'plug-in' || isPackaged) return false;
  const sharesNames = ({ kind, path }: Member) => {
    if (kind !== 'plug-in' || dirname(path) !== dirname(member.path)) return false;
    const own = attempt(() => machine.open(path).elf.dynamicSymbols);
    if (!own || own instanceof Error) return false;
    return importedNames(own).some((name) => symbols.includes(name));
  };
  return !members.some(sharesNames);
}

/** The finding as the install sees it; null if nothing is left of it. */
export function withInstallsVerdict(install: Survey, load: Load, finding: Finding): Finding | null {
  const { member, process, host } = load;
  const [referrer = member.path] = finding.objects;
  const isAtStartUp = process.objects.some(({ path, dlopen }) => path === referrer && !dlopen);
  if (isAtStartUp && !lacksProgram(process)) return finding;
  // A library that only stands in for the host is judged in a process of its own.
  if (isAtStartUp && host && referrer !== member.path) return null;

  const hasInterpreter = member.kind === 'extension' && !lacksProgram(process);
  const open = finding.symbols.filter((name) => hasInterpreter || !isInterpreters(name));
  if (open.length === 0) return null;
  const definers = definersAround(install, member, process, open.map(hashedName));
  const defined = new Set(definers.flatMap(({ names }) => names.map(({ name }) => name)));
  const symbols = open.filter((name) => !defined.has(name));
  const files = definers.slice(0, 3).map((definer) => basename(definer.member.path));
  if (hasInterpreter) {
    // Python opens each extension on its own, so only its package can bring other names in.
    const module = moduleOf(install.machine, member.foundAt);
    const isProvided =
      symbols.length === 0 && packageImportOf(install.machine, module).opensGlobally;
    return isProvided ? { ...finding, ...leftToOthers(referrer, open, files) } : finding;
  }
  if (symbols.length === 0) {
    return member.kind === 'plug-in'
      ? null
      : { ...finding, ...leftToOthers(referrer, open, files) };
  }

  const message = `${basename(referrer)} needs ${symbolList(symbols)}, which nothing in the install defines`;
  const isBroken = isMeantToBeLinked(install, load, symbols) || isStale(load, referrer, symbols);
  if (isBroken || (host !== undefined && host.names.length >= symbols.length)) {
    return { ...finding, severity: 'error', certainty: 'likely', message, symbols };
  }
  return {
    ...finding,
    severity: 'note',
    message: `${message}; the program that loads it may`,
    symptom: `None if that program defines them. Otherwise: "undefined symbol: ${symbols[0]}".`,
    evidence: [],
    fix: 'To settle it, check the folder of that program together with this one.',
    commands: [],
    symbols,
  };
}
