import { STB } from '../../formats/elf/constants.ts';
import type { Binding, DlopenCall, LoadedObject, Reference } from '../../model/process.ts';
import { matchIn, type Wanted } from './match.ts';
import { referencesOf } from './references.ts';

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

/** Binds the references of one process. GNU_UNIQUE makes the order of the calls matter. */
export class Binder {
  readonly #unique = new Map<string, Definition>();

  relocate(from: LoadedObject): void {
    from.bindings = referencesOf(from.binary.elf).map((reference): Binding => {
      const found = this.#resolve(from, reference);
      return { from, reference, to: found?.object ?? null, definition: found?.index ?? 0 };
    });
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
    const asCall = this.#lookUp(from, { ...reference, relocationClass: 'plt' });
    return asCall && asCall.object !== from ? { object: from, index: reference.index } : found;
  }

  /** When the first match is unique, the first lookup that ever reached that name decides. */
  #lookUp(from: LoadedObject, reference: Reference): Definition | null {
    const found = firstMatch(from.scope, reference);
    if (found?.object.symbols?.table.binding(found.index) !== STB.GNU_UNIQUE) return found;
    const isCopy = reference.relocationClass === 'copy';
    const entered = this.#unique.get(reference.name);
    if (entered) return isCopy ? found : entered;
    this.#unique.set(reference.name, isCopy ? { object: from, index: reference.index } : found);
    return found;
  }
}
