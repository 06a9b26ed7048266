import { client } from '../../api/client.ts';
import { resetWindow } from '../../api/window-identity.ts';
import { forgetCopies } from '../copies/copies.ts';
import { forgetUnsent } from '../drafts/unsent-store.ts';
import { disablePush } from './push.ts';

/** The person's drafts, copies of sessions and notifications go too. */
export async function signOut(): Promise<void> {
  // They go even if the server is out of reach.
  forgetCopies();
  await disablePush().catch((error: unknown) => console.warn('Notifications could not be turned off.', error));
  await client.call('POST /v1/sign-out').finally(forgetCopies);
  forgetUnsent();
  resetWindow('sign-in');
}
