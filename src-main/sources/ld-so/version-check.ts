import type { LoadedObject, MissingVersion } from '../../model/process.ts';
import type { LoaderTraits } from './glibc.ts';
import { versionsAsLinked } from './relink.ts';

/** The versions that a relocated object needs, and that the libraries it names do not define. */
export function missingVersionsOf(
  neededBy: LoadedObject,
  libraryNamed: (name: string) => LoadedObject | undefined,
  traits: LoaderTraits,
): MissingVersion[] {
  return versionsAsLinked(neededBy).flatMap((version): MissingVersion[] => {
    const library = libraryNamed(version.file);
    const offered = library?.symbols?.versions;
    if (!library || !offered || offered.defined.has(version.name)) return [];
    if (offered.defined.size > 0) {
      return version.weak ? [] : [{ neededBy, library, version, effect: 'fatal' }];
    }
    const tripsAssertion =
      traits.assertsVersionTable &&
      !offered.hasTable &&
      neededBy.bindings.some(
        ({ to, reference }) => to === library && reference.version === version,
      );
    return [{ neededBy, library, version, effect: tripsAssertion ? 'assertion' : 'complaint' }];
  });
}
