import { InputError } from '../../base/errors.ts';
import { bufferSource, sliceSource, type ByteSource } from '../../elf/source.ts';
import { noNames, type FoundImage, type KernelNames } from '../model.ts';
import { codeObjectKernels } from './code-object.ts';
import { expand } from './expand.ts';
import { ptxKernels } from './ptx.ts';
import { tryParse } from './region.ts';

/** The kernels of an image that was found in `source`. Only this expands a fatbin's images. */
export function readKernelNames(source: ByteSource, { kind, content }: FoundImage): KernelNames {
  if ('names' in content) return content;
  const names = tryParse(() => {
    const image =
      content.compression === 'none'
        ? sliceSource(source, content.offset, content.size)
        : bufferSource(source.name, expand(source, content).bytes);
    return kind === 'ptx' ? ptxKernels(image) : codeObjectKernels(image);
  });
  return names instanceof InputError ? noNames(names.reason) : { names, undecoded: null };
}
