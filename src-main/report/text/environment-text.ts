import { shellWord } from '../../base/text.ts';
import type { Machine } from '../../machine/machine.ts';
import type { Environment, ProcessSpec } from '../../model/environment.ts';
import { formatDlopen } from '../../model/loader-variables.ts';

function environmentFlags({ libraryPath, preload, dlopen, linkOrder, hwcaps }: Environment) {
  const flag = (name: string, values: string[], separator: string) =>
    values.length > 0 ? [name, values.join(separator)] : [];
  return [
    ...flag('--library-path', libraryPath, ':'),
    ...flag('--preload', preload, ':'),
    ...dlopen.flatMap((request) => ['--dlopen', formatDlopen(request)]),
    ...flag('--link-order', linkOrder, ','),
    ...flag('--hwcaps', hwcaps, ','),
  ];
}

export function environmentSummary(environment: Environment): string {
  return environmentFlags(environment).map(shellWord).join(' ') || 'as linked';
}

const sysrootFlag = ({ root }: Machine) => (root ? ['--sysroot', root] : []);

/** The `linkscope check` command that gives the same answer. */
export function checkCommand(machine: Machine, { program, environment, target }: ProcessSpec) {
  const flags = [
    ...sysrootFlag(machine),
    ...environmentFlags(environment),
    ...(target.gpu ? ['--gpu', target.gpu] : []),
    ...(target.driver ? ['--driver', target.driver] : []),
  ];
  return ['linkscope', 'check', program, ...flags].map(shellWord).join(' ');
}

/** The `linkscope trace` command that gives the same answer. */
export function traceCommand(machine: Machine, spec: ProcessSpec, symbol: string): string {
  const flags = [...sysrootFlag(machine), ...environmentFlags(spec.environment)];
  const operands = [...(symbol.startsWith('-') ? ['--'] : []), spec.program, symbol];
  return ['linkscope', 'trace', ...flags, ...operands].map(shellWord).join(' ');
}

/** A command with which the user can ask the real loader. Unlike linkscope, it runs the program. */
export function loaderCommand({ program, environment }: ProcessSpec, symbol: string): string {
  const variable = (name: string, values: string[]) =>
    values.length > 0 ? `${name}=${shellWord(values.join(':'))} ` : '';
  return (
    variable('LD_LIBRARY_PATH', environment.libraryPath) +
    variable('LD_PRELOAD', environment.preload) +
    `LD_BIND_NOW=1 LD_DEBUG=bindings ${shellWord(program)} 2>&1 | grep -wF -e ${shellWord(symbol)}`
  );
}
