import { STATUS_CODES } from 'node:http';
import { unescape as decode } from 'node:querystring';
import { Failure, type WebhookPayload } from '@farhand/protocol';
import { Webhook } from 'standardwebhooks';
import type { PublicFetch } from '../../platform/public-fetch.ts';

/** What a webhook's row holds sealed. */
export type Endpoint = { url: string; secret: string };

/** `status` is missing if there was no answer. `note` has nothing of the address but its host. */
export type Answer = { status?: number; note: string; retryAfterMs?: number };

const CAUSES: Record<string, string> = {
  ENOTFOUND: 'Its host was not found in DNS.',
  ECONNREFUSED: 'It refused the connection.',
  ECONNRESET: 'It closed the connection without an answer.',
};

/** The guard's refusal, with the remedy. */
export function explainRefusal({ message }: Failure): string {
  return `${message} Use a public HTTPS address, or have the server's operator add this one to FARHAND_WEBHOOK_HOSTS.`;
}

/** An error's own message may quote the address. */
function causeOf(error: unknown): string {
  if (error instanceof Failure) return explainRefusal(error);
  const { code, name, message } = error as NodeJS.ErrnoException;
  if (/wrong version number|packet length too long/.test(message))
    return 'It does not speak HTTPS on that port. Check the port, or whether its address starts with http://.';
  return CAUSES[code ?? ''] ?? `The request failed with ${code ?? name}.`;
}

/** The header gives seconds or a date. */
function retryAfterMs(header: string | null): number | undefined {
  const ms = /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now();
  return ms > 0 ? ms : undefined;
}

function answerOf({ status, headers }: Response): Answer {
  const words = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  const remedy = status >= 300 && status < 400 ? ' A redirect is not followed: give the address that it leads to.' : '';
  return { status, note: `It answered ${words}.${remedy}`, retryAfterMs: retryAfterMs(headers.get('retry-after')) };
}

function signedRequest({ url, secret }: Endpoint, id: string, { type, timestamp, data }: WebhookPayload): Request {
  const [body, now, address] = [JSON.stringify({ type, timestamp, data }), new Date(), new URL(url)];
  const headers = new Headers({
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  });
  const { username, password } = address;
  if (username || password)
    headers.set('authorization', `Basic ${Buffer.from(decode(`${username}:${password}`)).toString('base64')}`);
  return new Request(Object.assign(address, { username: '', password: '' }), { method: 'POST', headers, body });
}

/** One try. It reads the answer's status and headers, and none of its body. */
export async function post(
  fetch: PublicFetch,
  endpoint: Endpoint,
  { id, payload }: { id: string; payload: WebhookPayload },
  deadlineMs: number,
): Promise<Answer> {
  const hangUp = new AbortController();
  const deadline = setTimeout(() => hangUp.abort(), deadlineMs);
  try {
    return answerOf(await fetch(signedRequest(endpoint, id, payload), { signal: hangUp.signal }));
  } catch (error) {
    return { note: hangUp.signal.aborted ? `It did not answer in ${deadlineMs / 1000} s.` : causeOf(error) };
  } finally {
    clearTimeout(deadline);
    hangUp.abort();
  }
}
