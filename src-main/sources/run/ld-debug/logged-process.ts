// Follows one process through ld.so's own log, which LD_DEBUG turns on. A dlopen reads like this:
//
//   file=liba.so [0];  dynamically loaded by ./app [0]     files   the request, and its caller
//     trying file=/opt/lib/liba.so                         libs    each place that is tried
//   file=liba.so [0];  generating link map                 files   the last place had it
//   file=libb.so [0];  needed by /opt/lib/liba.so [0]      files   its needs, in the same way
//    scope 1: /opt/lib/liba.so /opt/lib/libb.so            scopes  comes first under RTLD_DEEPBIND
//   relocation processing: /opt/lib/liba.so (lazy)         reloc   RTLD_LAZY
//   calling init: /opt/lib/liba.so                         files or libs
//   add /opt/lib/liba.so [0] to global scope               scopes  RTLD_GLOBAL
//
// A failure has no line of its own. A library that is not found is one that never gets a link map,
// and a dlopen that fails destroys its link maps before any constructor runs.
import { basename } from 'node:path';
import { cached } from '../../../base/collections.ts';
import { LIBC, isLoader } from '../../../facts/glibc.ts';
import type { ObservedCall, ObservedFile } from '../../../model/recording.ts';

/** The caller may be a process title, and that may hold a newline. */
export const REQUEST = /^file=(.*?) \[0\]; +(needed|dynamically loaded) by (.*?)(?: \[0\])?$/;
const MAPPED = /^file=(.*) \[0\]; +generating link map$/;
const OTHER_NAMESPACE = /^file=.* \[[1-9]\d*\]; /;
const OTHER_NAMESPACE_SEARCH = /^find library=.* \[[1-9]\d*\]; /;
const NAMES_OTHER_NAMESPACE = / \[[1-9]\d*\]/;
export const SEARCH = /^find library=(.*?)(?: \[0\])?; searching$/;

/** A dlopen whose constructors have not started yet. */
interface Loading {
  call: ObservedCall;
  root: ObservedFile | null;
}

export class LoggedProcess {
  readonly pid: number;
  /** Where its first line is in the log, in bytes. */
  readonly offset: number;
  invokedAs = '';
  started = false;
  files: ObservedFile[] = [];
  calls: ObservedCall[] = [];
  /** The topics of LD_DEBUG that were on. */
  topics = new Set<'files' | 'libs' | 'scopes' | 'reloc'>();
  /** The first list of folders that was printed under each label, such as LD_LIBRARY_PATH. */
  searchPaths = new Map<string, string>();
  /** Symbols, by the file that wants them and then the file that gave them. */
  readonly bindings = new Map<string, Map<string, Set<string>>>();
  hasOtherNamespaces = false;
  /** As `ld.so PROGRAM`, whose options take the place of the variables. */
  isStartedByLoader = false;
  /** The log stops in the middle of this process's lines. */
  isCut = false;
  /** Whether ld.so's last line about it is an error, or at start-up a library that was not found. */
  endsInError = false;
  /** Whether its last line is that of a destructor, as it is after a call of exit. */
  endsInExit = false;
  /** The process that this one is a fork of. */
  parent: LoggedProcess | null = null;
  inheritedFiles = 0;
  #isPastStartup = false;
  #isInOtherNamespace = false;
  #loading: Loading | null = null;
  /** Asked for, and with no link map yet. */
  #wanted: ObservedFile | null = null;
  /** The files of the last failed dlopen that are still to be destroyed: that is no dlclose. */
  #undone = new Set<ObservedFile>();
  #isAddingToGlobal = false;
  #scopeOwner = '';
  /** With `libs` alone: the length of `files` when a constructor last ran. */
  #settled = 0;

  constructor(pid: number, offset: number) {
    this.pid = pid;
    this.offset = offset;
  }

  forked(pid: number): LoggedProcess {
    const child = new LoggedProcess(pid, this.offset);
    const { invokedAs, started, files, calls, topics, searchPaths } = this;
    Object.assign(
      child,
      structuredClone({ invokedAs, started, files, calls, topics, searchPaths }),
    );
    child.parent = this;
    child.inheritedFiles = files.length;
    child.#isPastStartup = this.#isPastStartup;
    child.#settled = this.#settled;
    return child;
  }

  /** Whether this line is the first of another program, which exec put in this one's place. */
  isReplacedAt(line: string): boolean {
    if (!this.#isPastStartup) return false;
    if (!this.topics.has('files')) return SEARCH.exec(line)?.[1] === LIBC;
    // A program that is started as `ld.so PROGRAM` is mapped without having been asked for.
    if (MAPPED.test(line)) return this.#wanted === null;
    return REQUEST.exec(line)?.[2] === 'needed' && !this.#loading?.root;
  }

  /** The process that follows an exec. `libs` alone shows the exec only some searches late. */
  replaced(offset: number): LoggedProcess {
    const next = new LoggedProcess(this.pid, offset);
    // The next program's LD_AUDIT libraries are loaded before the first line that shows the exec.
    next.hasOtherNamespaces = this.#isInOtherNamespace;
    if (!this.topics.has('files')) {
      next.files = this.files.splice(this.#settled).map((file) => ({ ...file, atStartup: true }));
    }
    return next;
  }

  read(line: string): void {
    if (this.started) this.endsInError = false;
    this.endsInExit = line.startsWith('calling fini:');
    if (OTHER_NAMESPACE.test(line) || (!this.started && OTHER_NAMESPACE_SEARCH.test(line))) {
      this.hasOtherNamespaces = this.#isInOtherNamespace = true;
    }
    // Most lines do not name their namespace, so all are passed over until one names only the
    // program's. ld.so itself is in that one, and every other namespace binds to it.
    this.#isInOtherNamespace &&= !line.includes(' [0]') || NAMES_OTHER_NAMESPACE.test(line);
    if (this.#isInOtherNamespace) return;
    for (const [pattern, handle] of this.#handlers) {
      const match = pattern.exec(line);
      if (match) return handle(match[1] ?? '', match[2] ?? '', match[3] ?? '');
    }
  }

  /** Call this after the last line. */
  finish(): void {
    if (this.isCut) this.#dropUnfinishedStep();
    this.#giveUpLoading();
    this.endsInError ||= !this.started && this.files.some(({ found }) => !found);
  }

  /** A search or a dlopen whose end is not in the log must not be taken for one that failed. */
  #dropUnfinishedStep(): void {
    const { call, root } = this.#loading ?? {};
    if (root) this.files.splice(this.files.indexOf(root));
    this.files = this.files.filter((file) => file !== this.#wanted);
    this.calls = this.calls.filter((each) => each !== call);
    this.#loading = this.#wanted = null;
  }

  /** The log calls the program by its argv[0], in which it may since have put its arguments. */
  #isProgram(name: string): boolean {
    const isFile = (file: ObservedFile) => file.path === name || file.name === basename(name);
    return !this.files.some(isFile) && !isLoader(name);
  }

  readonly #handlers: [RegExp, (first: string, second: string, third: string) => void][] = [
    [/^trying file=(.*)$/, (path) => this.#trying(path)],
    [/^binding file (.*) \[0\] to (.*) \[0\]: \w+ symbol `(.*)'/, (...all) => this.#bound(...all)],
    [REQUEST, (name, kind, by) => this.#requested(name, kind === 'needed', by)],
    [MAPPED, (name) => this.#mapped(name)],
    [SEARCH, (name) => this.#searching(name)],
    [
      /^search path=(.*?)\s+\((.*)\)$/,
      (list, label) => cached(this.searchPaths, label, () => list),
    ],
    [/^object=(.*) \[0\]$/, (path) => this.#scopesOf(path)],
    [/^scope \d+: (.*)$/, (list) => this.#scope(list)],
    [/^relocation processing: (.*?)( \(lazy\))?$/, (_, lazy) => this.#relocating(lazy !== '')],
    [/^calling (?:pre)?init: (.*)$/, (path) => this.#initializing(path)],
    [/^(?:initialize program|transferring control): (.*)$/, (name) => this.#running(name)],
    [/^opening file=(.*) \[0\]; /, (path) => this.#opened(path)],
    [/^add (.*) \[0\] to global scope$/, (path) => this.#madeGlobal(path)],
    [/^file=(.*) \[0\]; +destroying link map$/, (path) => this.#destroyed(path)],
    [/^(.*): error: [^:]*: (.*) \((?:fatal|continued)\)$/, (by, what) => this.#failed(by, what)],
  ];

  #requested(name: string, isNeed: boolean, by: string): void {
    this.topics.add('files');
    this.#place(by);
    if (isNeed) {
      this.invokedAs ||= by;
    } else {
      this.#giveUpLoading();
      this.#isPastStartup = true;
      const caller = this.#isProgram(by) ? null : by;
      this.#loading = { call: this.#newCall(name, caller, 'not-found'), root: null };
    }
    // An earlier need that got no link map, and stopped nothing, was a file that is loaded already.
    const path = name.includes('/') ? name : null;
    this.#wanted = { name, found: false, path, atStartup: !this.#isPastStartup };
  }

  #newCall(name: string, caller: string | null, outcome: ObservedCall['outcome']): ObservedCall {
    const flags = { global: false, deepbind: false, lazy: false };
    const call = { name, caller, ...flags, outcome, error: null, thenClosed: [] };
    this.calls.push(call);
    this.#isAddingToGlobal = false;
    return call;
  }

  #searching(name: string): void {
    this.topics.add('libs');
    if (this.topics.has('files')) return;
    this.#wanted = { name, found: false, path: null, atStartup: !this.#isPastStartup };
    this.files.push(this.#wanted);
  }

  #trying(path: string): void {
    if (this.#wanted) this.#wanted.path = path;
  }

  #mapped(name: string): void {
    this.topics.add('files');
    const file = this.#wanted;
    this.#wanted = null;
    if (!file) {
      this.isStartedByLoader ||= this.invokedAs === '';
      this.invokedAs ||= name;
      return;
    }
    file.found = true;
    // An LD_AUDIT library may answer a request with another file.
    if (name.includes('/') && name !== file.name && !name.includes('$')) file.path = name;
    this.files.push(file);
    if (!this.#loading) return;
    this.#loading.root ??= file;
    this.#loading.call.outcome = 'failed';
  }

  /** Without `libs`, a library's path is known only once another line mentions it. */
  #place(path: string): void {
    if (this.topics.has('libs') || !path.includes('/')) return;
    const file = this.files.findLast(({ name }) => name === basename(path));
    if (file?.found) file.path ??= path;
  }

  #scopesOf(path: string): void {
    this.topics.add('scopes');
    this.#scopeOwner = path;
    this.#wanted = null;
    this.#place(path);
  }

  /** A library's own tree is its last scope, unless RTLD_DEEPBIND puts it first. */
  #scope(list: string): void {
    if (this.#loading?.root?.path !== this.#scopeOwner) return;
    this.#loading.call.deepbind = !`${list} `.startsWith(`${this.#scopeOwner} `);
  }

  #relocating(isLazy: boolean): void {
    this.topics.add('reloc');
    if (this.#loading?.root && isLazy) this.#loading.call.lazy = true;
  }

  #bound(from: string, to: string, symbol: string): void {
    const targets = cached(this.bindings, from, () => new Map<string, Set<string>>());
    cached(targets, to, () => new Set()).add(symbol);
  }

  #initializing(path: string): void {
    if (this.topics.has('files')) this.#place(path);
    else if (!isLoader(path)) this.#noteInitialized(path);
    this.#completeLoading();
    this.started = true;
    if (this.topics.has('files')) this.#isPastStartup = true;
  }

  /** With `libs` alone, a constructor is the only sign that a file was loaded. */
  #noteInitialized(path: string): void {
    const searched = this.files.findLast((file) => file.path === path);
    if (searched) searched.found = true;
    else this.files.push({ name: path, found: true, path, atStartup: !this.#isPastStartup });
    this.#settled = this.files.length;
  }

  #running(name: string): void {
    this.invokedAs ||= name;
    this.started = this.#isPastStartup = true;
  }

  #opened(path: string): void {
    this.#place(path);
    if (!this.#loading?.root) this.#giveUpLoading();
    this.#completeLoading();
    this.#isAddingToGlobal = false;
  }

  /** The first of these lines names the library, and the others its needs. */
  #madeGlobal(path: string): void {
    this.#completeLoading();
    if (this.#isAddingToGlobal) return;
    const last = this.calls.at(-1);
    const isLast = last && this.files.some((file) => file.name === last.name && file.path === path);
    // A library that is opened again, or whose constructors opened others, becomes global only now.
    const call = isLast && last.outcome === 'loaded' ? last : this.#newCall(path, null, 'loaded');
    call.global = this.#isAddingToGlobal = true;
  }

  #destroyed(path: string): void {
    this.#place(path);
    const last = this.calls.findLast(({ outcome }) => outcome !== 'not-found');
    const isUndone = (file: ObservedFile) => file.path === path && this.#undone.has(file);
    if (this.#loading?.root) {
      this.#undone = new Set(this.files.slice(this.files.indexOf(this.#loading.root)));
    }
    this.#giveUpLoading();
    const undone = this.files.findLast(isUndone);
    if (undone) this.#undone.delete(undone);
    else last?.thenClosed.push(path);
  }

  #failed(by: string, what: string): void {
    if (this.#loading && !this.#loading.root) return;
    this.#wanted = null;
    this.#place(by);
    if (!this.#loading) this.endsInError = true;
    else this.#loading.call.error ??= this.#isProgram(by) ? what : `${by}: ${what}`;
  }

  #completeLoading(): void {
    if (this.#loading?.root) this.#loading.call.outcome = 'loaded';
    this.#loading = this.#wanted = null;
  }

  #giveUpLoading(): void {
    const wanted = this.topics.has('files') ? this.#wanted : null;
    if (wanted) this.files.push(wanted);
    if (wanted && this.#loading?.root) this.#loading.call.error ??= `${wanted.name} was not found`;
    this.#loading = this.#wanted = null;
  }
}
