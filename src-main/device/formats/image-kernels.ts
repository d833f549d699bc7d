import { InputError } from '../../base/errors.ts';
import { bufferSource, sliceSource, type ByteSource } from '../../elf/source.ts';
import { noNames, type FoundImage, type KernelNames } from '../model.ts';
import { codeObjectKernels } from './code-object.ts';
import { expand, release } from './expand.ts';
import { ptxKernels } from './ptx.ts';
import { tryParse } from './region.ts';

/** The kernels of an image that was found in `source`. `ready` is the image, already expanded. */
export function readKernelNames(
  source: ByteSource,
  { kind, content }: FoundImage,
  ready?: Buffer,
): KernelNames {
  if ('names' in content) return content;
  const read = kind === 'ptx' ? ptxKernels : codeObjectKernels;
  const names = tryParse(() => {
    if (content.compression === 'none') {
      return read(sliceSource(source, content.offset, content.size));
    }
    const expanded = ready ?? expand(source, content).bytes;
    try {
      return read(bufferSource(source.name, expanded));
    } finally {
      release(expanded);
    }
  });
  return names instanceof InputError ? noNames(names.reason) : { names, undecoded: null };
}
