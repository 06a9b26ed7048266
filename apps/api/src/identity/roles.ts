import { Failure, type Role } from '@farhand/protocol';
import type { Member } from '../platform/member.ts';

const LOWEST_FIRST: Role[] = ['viewer', 'member', 'admin', 'owner'];

export function outranks(role: Role, other: Role): boolean {
  return LOWEST_FIRST.indexOf(role) > LOWEST_FIRST.indexOf(other);
}

/** The roles that someone with this one can give and take. */
export function grantableBy(role: Role | null): Role[] {
  return role && outranks(role, 'member') ? LOWEST_FIRST.filter((other) => !outranks(other, role)) : [];
}

/** For an admin or an owner. */
export function requireMayGrant(granter: Member, ...roles: (Role | null)[]): void {
  if (roles.some((role) => role && !grantableBy(granter.role).includes(role)))
    throw new Failure('forbidden', 'Only an owner may make, change or remove an owner.');
}
