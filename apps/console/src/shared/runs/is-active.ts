import type { Run } from '@farhand/protocol';

export function isActive({ state }: Run): boolean {
  return state === 'running' || state === 'waiting';
}
