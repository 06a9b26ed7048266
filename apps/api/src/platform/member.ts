import type { Person, Role } from '@farhand/protocol';

export interface Member {
  orgId: string;
  userId: string;
  name: string;
  role: Role;
  /** The token that the request came with, or that its browser was signed in by. */
  token?: { id: string; readOnly: boolean; expiresAt: Date | null };
}

/** Who did something, whatever their rights are now. */
export type Actor = Pick<Member, 'userId' | 'name'>;

export function personOf({ userId, name }: Actor): Person {
  return { id: userId, name };
}
