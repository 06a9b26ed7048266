import type { PushPayload, PushTarget } from '@farhand/protocol';
import { encrypt, generateRequestDetails } from 'web-push';
import type { Services } from '../../session/context.ts';
import { SEND_DEADLINE_MS } from '../outbox/channel.ts';
import { vapidKeys } from '../vapid.ts';
import { isPushService } from './hosts.ts';

/** How long a push service keeps a notification for a device that is off. */
const TTL_SECONDS = 86_400;

/** `gone` is said of the subscription. Only `later` is worth another try. */
export type PushOutcome = 'sent' | 'gone' | 'later' | 'refused';

/** The library throws on keys that are not a browser's. */
export function canEncryptFor({ p256dh, auth }: PushTarget['keys']): boolean {
  try {
    return encrypt(p256dh, auth, 'probe', 'aes128gcm').cipherText.length > 0;
  } catch {
    return false;
  }
}

function outcomeOf(status: number): PushOutcome {
  if (status >= 200 && status < 300) return 'sent';
  if (status === 404 || status === 410) return 'gone';
  return status === 429 || status >= 500 ? 'later' : 'refused';
}

/** An endpoint's path is a secret, so only its host is logged. */
export async function push(services: Services, target: PushTarget, payload: PushPayload): Promise<PushOutcome> {
  const { config, secret, log } = services;
  const { host } = new URL(target.endpoint);
  if (!isPushService(config, target.endpoint)) {
    log.warn({ host }, 'a push was not sent, since its host is no longer in FARHAND_PUSH_HOSTS');
    return 'refused';
  }
  // Push services take only an https or a mailto address as the sender.
  const subject = config.publicUrl.startsWith('https:') ? config.publicUrl : 'mailto:farhand@example.com';
  const { headers, body } = generateRequestDetails(target, JSON.stringify(payload), {
    vapidDetails: { subject, ...vapidKeys(secret) },
    TTL: TTL_SECONDS,
    urgency: payload.kind === 'ask' ? 'high' : 'normal',
  });
  try {
    const signal = AbortSignal.timeout(SEND_DEADLINE_MS);
    const response = await fetch(target.endpoint, {
      method: 'POST',
      headers,
      body: new Uint8Array(body),
      redirect: 'manual',
      signal,
    });
    await response.body?.cancel();
    if (!response.ok) log.warn({ host, status: response.status }, 'a push was not taken');
    return outcomeOf(response.status);
  } catch (err) {
    log.warn({ host, err }, 'a push service did not answer');
    return 'later';
  }
}
