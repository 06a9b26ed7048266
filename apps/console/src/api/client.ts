import { type Address, type AnyInput, type Argument, Client, type ClientOptions, Unreachable } from '@farhand/client';
import { type ErrorCode, Failure, type RouteName } from '@farhand/protocol';
import { Store } from '../lib/store.ts';
import { windowIdentity } from './window-identity.ts';

const READ_DEADLINE_MS = 10_000;
/** For a request that may wait on a runner: any write, and the slow reads. */
const LONG_DEADLINE_MS = 60_000;
const SLOW_READS: RouteName[] = [
  'GET /v1/repos/{id}/conversations',
  'GET /v1/repos/{id}/worktrees',
  'GET /v1/repos/{id}/worktrees/tidy',
  'GET /v1/runners/{id}/checkouts',
  'GET /v1/sessions/{id}/base',
  'GET /v1/sessions/{id}/diff',
  'GET /v1/sessions/{id}/file/text',
  'GET /v1/sessions/{id}/files',
  'GET /v1/sessions/{id}/pull-request',
];

/** Whether Farhand itself answered the latest request. It says nothing of any machine. */
export const serverReachable = new Store(true);
let timesReached = 0;

export function noteReached(): void {
  timesReached++;
  if (!serverReachable.get()) serverReachable.set(true);
}

class ConsoleClient extends Client {
  /** A socket or a download cannot send headers, so its address names this window's org and person. */
  override urlOf<Name extends RouteName>(route: Name, ...address: Argument<Address<Name>>): URL {
    const url = super.urlOf(route, ...address);
    for (const [name, id] of Object.entries(windowIdentity())) url.searchParams.set(name, id);
    return url;
  }

  protected override async send(route: RouteName, input: AnyInput): Promise<unknown> {
    const before = timesReached;
    try {
      const answer = await super.send(route, input);
      noteReached();
      return answer;
    } catch (error) {
      // A request that the person cancelled says nothing about the server.
      input.signal?.throwIfAborted();
      if (!(error instanceof Unreachable)) noteReached();
      // Nor does one that hung on a dead connection while others got through.
      else if (timesReached === before) serverReachable.set(false);
      throw error;
    }
  }
}

export function createClient(fetch?: ClientOptions['fetch']): Client {
  return new ConsoleClient({
    fetch,
    // The server may be mounted under a path.
    url: new URL('.', document.baseURI).href.slice(0, -1),
    headers: () => Object.fromEntries(Object.entries(windowIdentity()).map(([name, id]) => [`farhand-${name}`, id])),
    deadlineMs: (method, route) =>
      method === 'GET' && !SLOW_READS.includes(route) ? READ_DEADLINE_MS : LONG_DEADLINE_MS,
  });
}

/** A call rejects with a `Failure` whose message can be shown as it is. */
export const client: Client = createClient();

export function failedWith(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof Failure && codes.includes(error.code);
}

/** A session or a chat. Both have a timeline and take messages, by routes of the same shape. */
export type TimelineOwner = { kind: 'sessions' | 'chats'; id: string };
