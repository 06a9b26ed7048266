import type { Me, Role } from '@farhand/protocol';

type RoleWords = { label: string; means: string };

const ROLES: Record<Role, RoleWords> = {
  viewer: { label: 'Viewer', means: 'A viewer looks at what is shared with them, and never drives.' },
  member: { label: 'Member', means: 'A member runs sessions on their own machines, and chooses what to share.' },
  admin: { label: 'Admin', means: 'An admin also manages members and machines, but sees only what is shared.' },
  owner: { label: 'Owner', means: 'An owner is an admin who can also make owners, and delete the org.' },
};

export function roleWords(role: Role): RoleWords {
  return ROLES[role] ?? { label: role, means: '' };
}

export function isAdmin({ role }: Me): boolean {
  return role === 'owner' || role === 'admin';
}

/** Only an owner makes an owner. */
export function grantableRoles(me: Me): Record<string, string> {
  const grantable = Object.entries(ROLES).filter(([role]) => role !== 'owner' || me.role === 'owner');
  return Object.fromEntries(grantable.map(([role, { label }]) => [role, label]));
}
