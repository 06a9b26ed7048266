import { Failure } from '@farhand/protocol';
import type { Platform } from '../../platform/context.ts';
import { acceptInvitation, previewInvitation } from '../invitations.ts';
import { createOrg } from '../members.ts';

/** Whether a new account may be made, by the operator's setting. */
export async function requireSignUpAllowed(services: Platform, invitation: string | undefined): Promise<void> {
  const { signUp } = services.config;
  if (signUp === 'closed') throw new Failure('forbidden', 'Sign-up is closed here. Ask the operator for an account.');
  if (invitation) await previewInvitation(services, invitation);
  else if (signUp === 'invite')
    throw new Failure('forbidden', 'Sign-up here is by invitation. Ask an admin for a link.');
}

/** Gives a new account its first org. */
export async function joinFirstOrg(
  services: Platform,
  user: { id: string; name: string },
  invitation: string | undefined,
): Promise<void> {
  if (invitation) await acceptInvitation(services, user.id, invitation);
  else await createOrg(services.db, `${user.name}'s org`, user.id, 'founding');
}
