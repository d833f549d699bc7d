// Values that several rules declare alike.
import type { ChangeKind } from '../../model/change.ts';

const SHORTEST_PREFIX = 4;

export const PRESENCE_CHANGES: ChangeKind[] = ['removed', 'added', 'file'];
export const BINDING_CHANGES: ChangeKind[] = ['relocation', 'order', ...PRESENCE_CHANGES, 'winner'];
export const DEVICE_CHANGES: ChangeKind[] = ['image', 'kernel', 'file', 'added', 'removed'];

/** The family that a name belongs to, such as `acc_*` for acc_init; null if it shows none. */
export function familyLens(symbol: string): string | null {
  const prefix = /^[a-z]+_/i.exec(symbol)?.[0] ?? '';
  return prefix.length >= SHORTEST_PREFIX ? `${prefix}*` : null;
}

export const contestedLens = (symbol: string) => familyLens(symbol) ?? 'contested';
export const unresolvedLens = () => 'unresolved';
export const noLens = () => null;
