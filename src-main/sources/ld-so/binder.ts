import { cached } from '../../base/collections.ts';
import { STB } from '../../formats/elf/constants.ts';
import { Binding, type DlopenCall, type LoadedObject } from '../../model/process.ts';
import type { LoaderTraits } from './glibc.ts';
import { matchIn, type Wanted } from './match.ts';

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
  for (const object of scope) {
    if (!object.symbols || isSkipped(object, wanted)) continue;
    const index = matchIn(object.symbols, wanted);
    if (index > 0) return { object, index };
  }
  return null;
}

/**
 * `firstMatch` for many bindings. ld.so takes one reference through all libraries; this takes all
 * references through one library, whose hash filter then stays in the processor's cache.
 */
function bindToFirstMatches(scope: LoadedObject[], bindings: Binding[]): void {
  const hashes = new Int32Array(bindings.length);
  const open = new Int32Array(bindings.length);
  bindings.forEach((binding, at) => {
    hashes[at] = binding.hash;
    open[at] = at;
  });
  let count = bindings.length;
  for (const object of scope) {
    const { symbols } = object;
    const table = symbols?.hash;
    if (!table) continue;
    let kept = 0;
    for (let at = 0; at < count; at++) {
      const position = open[at] ?? 0;
      const binding = table.mayHold(hashes[position] ?? 0) ? bindings[position] : undefined;
      const index = binding && !isSkipped(object, binding) ? matchIn(symbols, binding) : 0;
      if (binding && index > 0) {
        binding.to = object;
        binding.definition = index;
      } else {
        open[kept++] = position;
      }
    }
    count = kept;
  }
}

/** A versioned reference names the library that had the symbol when its file was linked. */
function liesPastNamedLibrary({ from, version }: Binding, definer: LoadedObject): boolean {
  const named = from.needs.find(({ name }) => name === version?.file)?.object;
  return named ? from.scope.indexOf(named) < from.scope.indexOf(definer) : false;
}

function redirect(binding: Binding, definition: Definition | null): void {
  binding.to = definition?.object ?? null;
  binding.definition = definition?.index ?? 0;
}

/** Binds the references of one process. GNU_UNIQUE makes the order of the calls matter. */
export class Binder {
  readonly #unique = new Map<string, Definition>();
  readonly #traits: LoaderTraits;

  constructor(traits: LoaderTraits) {
    this.#traits = traits;
  }

  /** Binds references of one object that are not bound yet. */
  bind({ scope }: LoadedObject, bindings: Binding[]): void {
    bindToFirstMatches(scope, bindings);
    for (const binding of bindings) {
      this.#applyExceptions(binding);
      if (binding.to && binding.protected) this.#keepWithOwner(binding);
    }
  }

  /** Undoes a failed dlopen. */
  forget(call: DlopenCall): void {
    for (const [name, { object }] of this.#unique) {
      if (object.dlopen === call) this.#unique.delete(name);
    }
  }

  /** A protected symbol stays with its owner, but for the address that a program's PLT gives it. */
  #keepWithOwner(binding: Binding): void {
    const { from, symbols, index } = binding;
    const asCall = new Binding(from, symbols, index, 'plt');
    redirect(asCall, firstMatch(from.scope, asCall));
    this.#applyExceptions(asCall);
    if (asCall.to && asCall.to !== from) redirect(binding, { object: from, index });
  }

  /** The cases in which the first match does not stand. */
  #applyExceptions(binding: Binding): void {
    const { from, to, definition } = binding;
    if (!to) return;
    if (this.#traits.stopsAtNamedLibrary && liesPastNamedLibrary(binding, to)) {
      redirect(binding, null);
    } else if (to.symbols?.table.binding(definition) === STB.GNU_UNIQUE) {
      // The first lookup that ever reaches a unique name decides it for the whole process.
      const isCopy = binding.relocationClass === 'copy';
      const first = isCopy
        ? { object: from, index: binding.index }
        : { object: to, index: definition };
      const entered = cached(this.#unique, binding.name, () => first);
      if (!isCopy) redirect(binding, entered);
    }
  }
}
