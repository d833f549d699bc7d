import { isPacked, type Machine } from '../../machine/machine.ts';

/** A sentence to append, with its space. The index does not cover images, so those get none. */
export const scanAdvice = (machine: Machine, named: 'folder' | 'definers') =>
  isPacked(machine) ? '' : ` \`linkscope scan DIR\` lets this check name the ${named}.`;
