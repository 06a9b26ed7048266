import type { Person, Role } from '@farhand/protocol';

export interface Member {
  orgId: string;
  userId: string;
  name: string;
  role: Role;
  /** The token that the request came with, or that its browser was signed in by. */
  token?: { id: string; readOnly: boolean; expiresAt: Date | null };
}

export function personOf({ userId, name }: Pick<Member, 'userId' | 'name'>): Person {
  return { id: userId, name };
}
