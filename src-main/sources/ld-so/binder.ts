import { STB } from '../../formats/elf/constants.ts';
import { Reference } from '../../formats/elf/reference.ts';
import type { Binding, DlopenCall, LoadedObject } from '../../model/process.ts';
import type { LoaderTraits } from './glibc.ts';
import { matchIn, type Wanted } from './match.ts';
import { referencesAsLinked } from './relink.ts';

interface Definition {
  object: LoadedObject;
  index: number;
}

/** A copy relocation wants the original, so it passes over the program that holds the copy. */
export function isSkipped(object: LoadedObject, wanted: Wanted): boolean {
  return wanted.relocationClass === 'copy' && object.role === 'program';
}

/** The first match wins, weak or global alike. */
export function firstMatch(scope: LoadedObject[], wanted: Wanted): Definition | null {
  // The hottest loop of a short run, which ends before an iterator would be optimised away.
  for (let at = 0; at < scope.length; at++) {
    const object = scope[at];
    if (!object?.symbols?.hash?.mayHold(wanted.hash) || isSkipped(object, wanted)) continue;
    const index = matchIn(object.symbols, wanted);
    if (index > 0) return { object, index };
  }
  return null;
}

/** A versioned reference names the library that had the symbol when its file was linked. */
function liesPastNamedLibrary(from: LoadedObject, { version }: Reference, found: Definition) {
  const named = from.needs.find(({ name }) => name === version?.file)?.object;
  return named ? from.scope.indexOf(named) < from.scope.indexOf(found.object) : false;
}

/** Binds the references of one process. GNU_UNIQUE makes the order of the calls matter. */
export class Binder {
  readonly #unique = new Map<string, Definition>();
  readonly #traits: LoaderTraits;

  constructor(traits: LoaderTraits) {
    this.#traits = traits;
  }

  relocate(from: LoadedObject): void {
    from.bindings = referencesAsLinked(from).map((reference) => this.bind(from, reference));
  }

  bind(from: LoadedObject, reference: Reference): Binding {
    const found = this.#resolve(from, reference);
    return { from, reference, to: found?.object ?? null, definition: found?.index ?? 0 };
  }

  /** Undoes a failed dlopen. */
  forget(call: DlopenCall): void {
    for (const [name, { object }] of this.#unique) {
      if (object.dlopen === call) this.#unique.delete(name);
    }
  }

  #resolve(from: LoadedObject, reference: Reference): Definition | null {
    const found = this.#lookUp(from, reference);
    if (!found || !reference.protected) return found;
    // A protected symbol stays with its owner, but for the address that a program's PLT gives it.
    const asCall = this.#lookUp(from, new Reference(reference.symbols, reference.index, 'plt'));
    return asCall && asCall.object !== from ? { object: from, index: reference.index } : found;
  }

  /** When the first match is unique, the first lookup that ever reached that name decides. */
  #lookUp(from: LoadedObject, reference: Reference): Definition | null {
    const found = firstMatch(from.scope, reference);
    if (!found) return null;
    if (this.#traits.stopsAtNamedLibrary && liesPastNamedLibrary(from, reference, found))
      return null;
    if (found.object.symbols?.table.binding(found.index) !== STB.GNU_UNIQUE) return found;
    const isCopy = reference.relocationClass === 'copy';
    const entered = this.#unique.get(reference.name);
    if (entered) return isCopy ? found : entered;
    this.#unique.set(reference.name, isCopy ? { object: from, index: reference.index } : found);
    return found;
  }
}
