import { type Answered, Client as ApiClient, type CallOptions, Unreachable } from '@farhand/client';
import { Failure, type RouteName, VERSION_HEADER } from '@farhand/protocol';
import { proxyFor, rootCause } from '@farhand/runner/network';
import { readPairing } from '@farhand/runner/state';
import { VERSION } from '../install.ts';
import { request } from './request.ts';

/** Longer than the server waits for a launch, so that its own diagnosis arrives first. */
const REQUEST_DEADLINE_MS = 90_000;

function explainUnreachable(url: string, { status, cause }: Unreachable): Failure {
  if (status !== undefined) {
    const remedy =
      status < 300
        ? 'Check the address. If it is an older Farhand, upgrade it and start it again.'
        : 'Check the address, and that the server is running.';
    return new Failure('unavailable', `${url} did not answer as a Farhand server (HTTP ${status}). ${remedy}`);
  }
  if (cause instanceof Failure) return cause;
  const { code, message } = rootCause(cause as Error);
  const reason = typeof code === 'string' && !code.startsWith('UND_') ? code : message;
  const proxy = proxyFor(url);
  const remedy = /CERT|LEAF_SIGNATURE/.test(reason)
    ? "If a private authority signed its certificate, set NODE_EXTRA_CA_CERTS to that authority's file."
    : proxy
      ? `Check the address, and the proxy at ${proxy.origin}.`
      : 'Check the address, or start it with `farhand up` or `farhand server`.';
  return new Failure('unavailable', `Cannot reach the server at ${url} (${reason}). ${remedy}`, { cause });
}

/** A server of this very version has the same specs, so the schemas are loaded only for the answers of another. */
async function isUnderstood(route: RouteName, answer: unknown, { headers }: Answered): Promise<boolean> {
  return headers.get(VERSION_HEADER) === VERSION || (await import('./fits-spec.ts')).fitsSpec(route, answer);
}

/** The HTTP API as one member, through any proxy, with remedies that suit a terminal. */
export class Client extends ApiClient {
  /** Empty before signing in. */
  readonly token: string;

  constructor({ url, token }: { url: string; token: string }, deadlineMs: number = REQUEST_DEADLINE_MS) {
    const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
    super({ url, headers: () => headers, deadlineMs: () => deadlineMs, fetch: request, check: isUnderstood });
    this.token = token;
  }

  protected override send(route: RouteName, input: CallOptions): Promise<unknown> {
    return super.send(route, input).catch((error: unknown) => {
      if (error instanceof Unreachable) throw explainUnreachable(this.url, error);
      if (!(error instanceof Failure && error.code === 'unauthorized')) throw error;
      const cause = `${this.url} does not accept this token: it is wrong or has expired, or it or its machine was revoked.`;
      throw new Failure(error.code, `${cause} Sign in again with \`farhand login ${this.url}\`.`);
    });
  }
}

/** The server that this home signed in to. */
export function signedInClient(home: string): Client {
  const pairing = readPairing(home);
  if (!pairing) {
    throw new Failure('unauthorized', 'This machine is not signed in. Run `farhand up`, or `farhand login URL`.');
  }
  return new Client(pairing);
}
