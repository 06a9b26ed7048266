import { type Address, type AnyInput, type Argument, Client, type ClientOptions, Unreachable } from '@farhand/client';
import { type ErrorCode, Failure, type RouteName } from '@farhand/protocol';
import { request } from './over-socket.ts';
import { noteReached, SERVER_URL, startRequest, withIdentity } from './server.ts';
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

class ConsoleClient extends Client {
  override urlOf<Name extends RouteName>(route: Name, ...address: Argument<Address<Name>>): URL {
    return withIdentity(super.urlOf(route, ...address));
  }

  protected override async send(route: RouteName, input: AnyInput): Promise<unknown> {
    const noteUnanswered = startRequest();
    try {
      const answer = await super.send(route, input);
      noteReached();
      return answer;
    } catch (error) {
      // A request that the person cancelled says nothing about the server.
      input.signal?.throwIfAborted();
      if (error instanceof Unreachable) noteUnanswered();
      else noteReached();
      throw error;
    }
  }
}

export function createClient(fetch: ClientOptions['fetch']): Client {
  return new ConsoleClient({
    fetch,
    url: SERVER_URL,
    headers: () => Object.fromEntries(Object.entries(windowIdentity()).map(([name, id]) => [`farhand-${name}`, id])),
    deadlineMs: (method, route) =>
      method === 'GET' && !SLOW_READS.includes(route) ? READ_DEADLINE_MS : LONG_DEADLINE_MS,
  });
}

/** A call rejects with a `Failure` whose message can be shown as it is. */
export const client: Client = createClient(request);

export function failedWith(error: unknown, ...codes: ErrorCode[]): boolean {
  return error instanceof Failure && codes.includes(error.code);
}

/** A session or a chat. Both have a timeline and take messages, by routes of the same shape. */
export type TimelineOwner = { kind: 'sessions' | 'chats'; id: string };
