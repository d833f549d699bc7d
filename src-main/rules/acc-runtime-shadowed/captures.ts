// The references to OpenACC routines that a stub wins, although a runtime later in the scope could
// have taken them to the GPU.
import { exportsName, liveObjects } from '../../analysis/objects.ts';
import { accObjects, accParts, nvidiaAccRuntime } from '../../analysis/runtimes/openacc.ts';
import { isAccEntry } from '../../facts/openacc.ts';
import type { Binding, LoadedObject, Process } from '../../model/process.ts';

export interface CapturedCalls {
  binding: Binding;
  stub: LoadedObject;
  runtime: LoadedObject;
}

/** libgomp is in many processes for OpenMP alone: it counts for code that was linked against it. */
function expectsLibgomp({ from, reference }: Binding, libgomp: LoadedObject): boolean {
  return from !== libgomp && reference.version !== null;
}

export function captures(process: Process): CapturedCalls[] {
  const parts = accParts(process);
  const devices = accObjects(process, 'device');
  const gnu = accObjects(process, 'gnu');
  if (devices.length + gnu.length === 0 || accObjects(process, 'stub').length === 0) return [];
  const nvidia = nvidiaAccRuntime(process);

  return liveObjects(process).flatMap(({ bindings, scope }) => {
    // With no device half, as under -acc=host, the host half leads to no GPU either.
    const runtimes = devices.some((device) => scope.includes(device)) ? [...nvidia, ...gnu] : gnu;
    return bindings.flatMap((binding) => {
      const { from, to: stub, reference } = binding;
      if (!stub || parts.get(stub) !== 'stub' || !isAccEntry(reference.name)) return [];
      // libnvc's Fortran stubs call its C ones, whether or not the program calls either.
      if (from === stub && stub !== process.program) return [];
      const runtime = runtimes.find(
        (each) =>
          scope.indexOf(each) > scope.indexOf(stub) &&
          exportsName(each.symbols, reference) &&
          (!gnu.includes(each) || expectsLibgomp(binding, each)),
      );
      return runtime ? [{ binding, stub, runtime }] : [];
    });
  });
}
