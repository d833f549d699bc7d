import { isDeepStrictEqual } from 'node:util';
import { checkTarget } from '../../analysis/device/launch/target.ts';
import { InputError, attempt } from '../../base/errors.ts';
import { checkHwcaps } from '../../machine/cpu.ts';
import { NO_TARGET, type Environment, type Target } from '../../model/environment.ts';
import { currentSettings, remember, type Remembered } from './settings.ts';

export interface Edits {
  environment: Partial<Environment>;
  target: Partial<Target>;
}

/** An edit is in force, but could not be saved. */
export class UnsavedError extends InputError {}

const edited = (base: Remembered, { environment, target }: Edits): Remembered => ({
  ...base,
  environment: { ...base.environment, ...environment },
  target: { ...base.target, ...target },
});

const omitting = <T extends object>(from: T, fields: object) =>
  Object.fromEntries(Object.entries(from).filter(([field]) => !(field in fields))) as Partial<T>;

const NO_EDITS: Edits = { environment: {}, target: {} };
const SHELL_PARTS = ['libraryPath', 'preload'] as const;

/** Drops invalid saved values, which would otherwise make every load of the folder fail. */
function usable({ environment, target, snapshot }: Remembered): Remembered {
  const passes = (check: () => unknown) => !(attempt(check) instanceof InputError);
  const hwcaps = environment.hwcaps.filter((name) => passes(() => checkHwcaps([name])));
  return {
    environment: { ...environment, hwcaps },
    target: passes(() => checkTarget(target)) ? target : NO_TARGET,
    snapshot,
  };
}

/**
 * The environment and target of one folder. Command-line options, and edits that could not be saved,
 * override the saved values. What none of them sets comes from the shell and the machine, and is not
 * saved, since the next window may be started elsewhere. The file is read each time, because other windows write it too.
 */
export class YourSettings {
  unsaved: string | null = null;
  /** The folders that have been open beside this one. */
  readonly openedWith: string[] = [];
  readonly #key: string | null;
  #defaults: Remembered;
  #overrides: Edits;
  readonly #here: Edits;
  /** The parts of `#here` that the user has replaced in this window, also with an empty value. */
  readonly #replaced = new Set<'libraryPath' | 'preload' | 'target'>();

  /** With no `key`, nothing is read or saved. */
  constructor(key: string | null, defaults: Remembered, given: Edits, here = NO_EDITS) {
    this.#here = here;
    this.#key = key;
    this.#defaults = defaults;
    this.#overrides = given;
  }

  get defaultEnvironment(): Environment {
    return this.#defaults.environment;
  }

  current(): Pick<Remembered, 'environment' | 'target'> {
    const { environment, target } = edited(this.#withHere(this.#saved()), this.#overrides);
    // An edit clears `unseen` with an empty list. Without it, a restored environment equals the first.
    if (!environment.unseen?.length && !this.#defaults.environment.unseen)
      delete environment.unseen;
    return { environment: this.#withTuning(environment), target };
  }

  /** Whether the files would be run from this shell, on this machine. */
  get isHere(): boolean {
    return this.#here !== NO_EDITS;
  }

  /** Whether the GPU is this machine's own. */
  get isTargetHere(): boolean {
    const { gpu } = this.current().target;
    return gpu !== null && gpu === this.#here.target.gpu && !this.#overrides.target.gpu;
  }

  /** A run's environment and GPU are read anew with each session. */
  rebase(environment: Environment, target = this.#defaults.target): void {
    this.#defaults = { ...this.#defaults, environment, target };
  }

  /** Throws on an invalid value, changing nothing. If saving fails, it applies the edit and throws. */
  change(given: Edits): void {
    const edits = { ...given, environment: this.#withoutTuning(given.environment) };
    checkHwcaps(edits.environment.hwcaps ?? []);
    checkTarget({ ...this.current().target, ...edits.target });
    const { environment, target } = this.#overrides;
    this.#overrides = {
      environment: { ...environment, ...edits.environment },
      target: { ...target, ...edits.target },
    };
    const key = this.#key;
    if (key === null) return;
    const own = this.#withoutHere(edits);
    const saving = attempt(() => remember(key, this.openedWith, edited(this.#saved(), own)));
    this.unsaved = saving instanceof InputError ? saving.message : null;
    if (saving instanceof InputError) throw new UnsavedError(saving.path, saving.reason);
    this.#overrides = {
      environment: omitting(environment, edits.environment),
      target: omitting(target, edits.target),
    };
  }

  /** The shell's other variables for ld.so, such as GLIBC_TUNABLES. The page has no field for them. */
  #withTuning(environment: Environment): Environment {
    const { optionalStaticTls, unseen } = this.#here.environment;
    return {
      ...environment,
      ...(optionalStaticTls !== undefined && { optionalStaticTls }),
      ...(unseen && { unseen: [...(environment.unseen ?? []), ...unseen] }),
    };
  }

  /** Undo sends a whole environment back, and the shell's part of it must not be saved. */
  #withoutTuning(edits: Partial<Environment>): Partial<Environment> {
    const { optionalStaticTls, unseen = [] } = this.#here.environment;
    const own = { ...edits };
    if (optionalStaticTls !== undefined) delete own.optionalStaticTls;
    own.unseen &&= own.unseen.filter((each) => !unseen.some(({ what }) => what === each.what));
    return own;
  }

  #withHere(saved: Remembered): Remembered {
    const environment = { ...saved.environment };
    for (const part of SHELL_PARTS) {
      const isOpen = environment[part].length === 0 && !this.#replaced.has(part);
      if (isOpen) environment[part] = this.#here.environment[part] ?? [];
    }
    const isOpen = isDeepStrictEqual(saved.target, NO_TARGET) && !this.#replaced.has('target');
    return edited(saved, { environment, target: isOpen ? this.#here.target : {} });
  }

  /** The edits as they are saved. One that goes back to the shell's value, as Undo does, saves none. */
  #withoutHere(edits: Edits): Edits {
    const environment = { ...edits.environment };
    const isOwn = (part: 'libraryPath' | 'preload' | 'target', value: unknown, here: unknown) => {
      if (isDeepStrictEqual(value, here)) this.#replaced.delete(part);
      else this.#replaced.add(part);
      return this.#replaced.has(part);
    };
    for (const part of SHELL_PARTS.filter((each) => each in environment)) {
      if (!isOwn(part, environment[part], this.#here.environment[part])) environment[part] = [];
    }
    if (Object.keys(edits.target).length === 0) return { environment, target: {} };
    const { target } = this.current();
    return { environment, target: isOwn('target', target, this.#here.target) ? target : NO_TARGET };
  }

  #saved(): Remembered {
    const saved = this.#key === null ? undefined : currentSettings().folders[this.#key];
    const { snapshot } = this.#defaults;
    const isOurs = saved && (saved.snapshot ?? snapshot) === snapshot;
    return isOurs ? usable({ ...saved, snapshot }) : this.#defaults;
  }
}
