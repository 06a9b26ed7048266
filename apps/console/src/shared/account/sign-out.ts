import { client } from '../../api/client.ts';
import { resetWindow } from '../../api/window-identity.ts';
import { forgetUnsent } from '../drafts/unsent-store.ts';
import { disablePush } from './push.ts';

/** The person's drafts and notifications go too. */
export async function signOut(): Promise<void> {
  await disablePush().catch((error: unknown) => console.warn('Notifications could not be turned off.', error));
  await client.call('POST /v1/sign-out');
  forgetUnsent();
  resetWindow('sign-in');
}
