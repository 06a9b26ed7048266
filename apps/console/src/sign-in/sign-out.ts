import { client } from '../api/client.ts';
import { forgetUnsent } from '../composer/unsent-store.ts';
import { disablePush } from '../notifications/push.ts';
import { startOver } from './way-back.ts';

/** The person's drafts and notifications go too. */
export async function signOut(): Promise<void> {
  await disablePush().catch((error: unknown) => console.warn('Notifications could not be turned off.', error));
  await client.call('POST /v1/sign-out');
  forgetUnsent();
  startOver('sign-in');
}
