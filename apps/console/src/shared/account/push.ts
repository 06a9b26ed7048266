import { Failure } from '@farhand/protocol';
import { client } from '../../api/client.ts';
import { readSaved, save } from '../../lib/storage.ts';

const SUBSCRIBE_DEADLINE_MS = 20_000;
const BLOCKED = "Notifications are blocked for this site. Allow them in the browser's site settings, then reload.";

/** Why this browser cannot take notifications, and what to do. */
export function pushObstacle(): string | undefined {
  if (!isSecureContext)
    return 'Browsers allow notifications only over HTTPS or on localhost. Open Farhand at such an address.';
  if (!('serviceWorker' in navigator && 'PushManager' in window)) {
    return 'This browser has no Web Push. On an iPhone or iPad, add Farhand to the Home Screen and open it from there.';
  }
  return Notification.permission === 'denied' ? BLOCKED : undefined;
}

/** The choice is one person's, so whoever signs in here next is not subscribed by it. */
export function wantsPush(userId: string): boolean {
  return !pushObstacle() && Notification.permission === 'granted' && readSaved('localStorage', 'push', '') === userId;
}

async function subscribeBrowser(publicKey: string): Promise<PushSubscription> {
  await navigator.serviceWorker.register(new URL('service-worker.js', document.baseURI));
  const { pushManager } = await navigator.serviceWorker.ready;
  // A subscription is tied to the server's key, which changes with its secret.
  if (readSaved('localStorage', 'push-key', publicKey) !== publicKey)
    await (await pushManager.getSubscription())?.unsubscribe();
  save('localStorage', 'push-key', publicKey);
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: publicKey });
}

/** Safe to repeat. It is done at each start, since a push service may replace a subscription. */
export async function renewPush(): Promise<void> {
  const { publicKey } = await client.call('GET /v1/notifications');
  const late = new Promise<never>((_, reject) => setTimeout(reject, SUBSCRIBE_DEADLINE_MS, new Error('Timed out.')));
  const subscription = await Promise.race([subscribeBrowser(publicKey), late]).catch((cause: unknown) => {
    const message =
      'The browser could not reach its push service. Check your connection, and that push is on in its settings.';
    throw new Failure('unavailable', message, { cause });
  });
  const { p256dh = '', auth = '' } = subscription.toJSON().keys ?? {};
  await client.call('POST /v1/notifications/subscribe', {
    body: { endpoint: subscription.endpoint, keys: { p256dh, auth } },
  });
}

export async function enablePush(userId: string): Promise<void> {
  if ((await Notification.requestPermission()) !== 'granted') {
    throw new Failure('forbidden', 'The browser was not given permission. Try again, and choose Allow.');
  }
  await renewPush();
  save('localStorage', 'push', userId);
}

export async function disablePush(): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration(document.baseURI);
  const subscription = await registration?.pushManager?.getSubscription();
  if (subscription) {
    await client.call('POST /v1/notifications/unsubscribe', { body: { endpoint: subscription.endpoint } });
    await subscription.unsubscribe();
  }
  save('localStorage', 'push', null);
}
