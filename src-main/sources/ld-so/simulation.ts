import { distinct } from '../../base/collections.ts';
import { InputError, NotCapturedError } from '../../base/errors.ts';
import { DF_1 } from '../../formats/elf/constants.ts';
import type { Dlopen } from '../../model/environment.ts';
import {
  isLazy,
  isUnloaded,
  type DlopenCall,
  type LoadedObject,
  type MissingVersion,
} from '../../model/process.ts';
import { Binder } from './binder.ts';
import type { LinkMap } from './link-map.ts';
import { unmetLinkOrder } from './relink.ts';
import { relocationOrder } from './relocation-order.ts';
import type { LoaderSystem } from './system.ts';
import { missingVersionsOf } from './version-check.ts';

/** The life of a process, as ld.so leads it: start-up, then one dlopen after another. */
export class Simulation {
  globalScope: LoadedObject[] = [];
  readonly missingVersions: MissingVersion[] = [];
  readonly #system: LoaderSystem;
  readonly #map: LinkMap;
  readonly #program: LoadedObject;
  readonly #binder = new Binder();

  constructor(system: LoaderSystem, map: LinkMap, program: LoadedObject) {
    this.#system = system;
    this.#map = map;
    this.#program = program;
  }

  start(preloads: string[], linkOrder: string[]): void {
    const program = this.#program;
    const preloaded = [...preloads, ...this.#system.preloads()].flatMap(
      (name) => this.#map.load(name, program, 'preload').object ?? [],
    );
    this.globalScope = this.#map.walk([program, ...preloaded]);
    const stray = unmetLinkOrder(program, linkOrder);
    if (stray) {
      const isUnknown = this.#map.missing.some(
        ({ name, state }) => name === stray && state === 'uncaptured',
      );
      if (isUnknown) throw new NotCapturedError(`--link-order ${stray}`);
      const reason = `${program.name} does not need it, and its search path does not hold it`;
      throw new InputError(`--link-order ${stray}`, reason);
    }
    this.#relocate(program, this.globalScope, this.globalScope, null);
  }

  /** As `dlopen(name, flags)`. */
  dlopen(request: Dlopen): DlopenCall {
    const call: DlopenCall = { request, root: null, error: null };
    const missingBefore = this.#map.missing.length;
    this.#map.call = call;
    const caller = this.#map.objects.find(
      (object) => object.path === request.caller && !isUnloaded(object),
    );
    call.root = this.#map.load(request.name, caller ?? this.#program, 'dlopen').object;
    const tree = call.root ? this.#map.walk([call.root]) : [];
    const scopes = request.deepbind ? [tree, this.globalScope] : [this.globalScope, tree];
    const fresh = call.root ? this.#relocate(call.root, tree, distinct(scopes.flat()), call) : [];

    call.error = this.#map.missing[missingBefore]?.error ?? this.#failureAmong(fresh, call);
    if (call.error !== null) {
      this.#map.forget(call);
      this.#binder.forget(call);
    } else if (request.global) {
      this.globalScope = distinct([...this.globalScope, ...tree]);
    }
    return call;
  }

  /** Relocates the objects of `list` that this call loaded, and returns them in that order. */
  #relocate(
    root: LoadedObject,
    list: LoadedObject[],
    scope: LoadedObject[],
    call: DlopenCall | null,
  ): LoadedObject[] {
    const fresh = relocationOrder(this.#system.build, root, list).filter(
      (object) => object.dlopen === call,
    );
    for (const object of fresh) {
      const putsItselfFirst = object.binary.elf.dynamic?.isSymbolic && !call?.request.deepbind;
      object.scope = putsItselfFirst ? distinct([object, ...scope]) : scope;
      this.#binder.relocate(object);
    }
    for (const object of list.filter((each) => each.dlopen === call)) {
      this.missingVersions.push(...missingVersionsOf(object, (name) => this.#map.named(name)));
    }
    return fresh;
  }

  /** What dlerror() would say once every library is found. */
  #failureAmong(fresh: LoadedObject[], call: DlopenCall): string | null {
    const barred = fresh.find(({ binary }) => binary.elf.dynamic?.hasFlag1(DF_1.NOOPEN));
    if (barred) return `${barred.foundAt}: shared object cannot be dlopen()ed`;
    const lacking = this.missingVersions.find(
      ({ neededBy, effect }) => neededBy.dlopen === call && effect === 'fatal',
    );
    if (lacking) {
      const { library, version, neededBy } = lacking;
      return `${library.foundAt}: version \`${version.name}' not found (required by ${neededBy.foundAt})`;
    }
    const unbound = fresh
      .flatMap(({ bindings }) => bindings)
      .find((binding) => !binding.to && !binding.reference.weak && !isLazy(binding));
    if (!unbound) return null;
    const { name, version } = unbound.reference;
    const versioned = version ? `${name}, version ${version.name}` : name;
    return `${unbound.from.foundAt}: undefined symbol: ${versioned}`;
  }
}
