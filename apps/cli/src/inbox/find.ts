import { type ChatApproval, Failure, type InboxAsk, shortId } from '@farhand/protocol';
import type { Client } from '../client/client.ts';

export function openAsks(client: Client): Promise<InboxAsk[]> {
  return client.list('GET /v1/asks', { query: { state: 'open' } });
}

/** An id that is no longer open is found too, so that a late answer is told who was first. */
export async function findAsk(client: Client, given: string): Promise<InboxAsk | ChatApproval> {
  const name = given.trim().toLowerCase();
  const number = /^#?(\d{1,7})$/.exec(name)?.[1];
  if (!number && !/^[0-9a-f]{8}[0-9a-f-]*$/.test(name)) {
    throw new Failure(
      'invalid_request',
      "Name an ask by the 8 characters that `farhand inbox` shows, or by a task's number.",
    );
  }
  const isNamed = (ask: InboxAsk): boolean => (number ? ask.number === Number(number) : ask.id.startsWith(name));
  const open = (await openAsks(client)).filter(isNamed);
  const approvals = open.length > 0 || number ? [] : await client.list('GET /v1/chat-approvals');
  const approval = approvals.find(({ id }) => id.startsWith(name));
  if (approval) return approval;
  const [ask, ...others] = open.length > 0 || number ? open : (await client.list('GET /v1/asks')).filter(isNamed);
  if (!ask) throw new Failure('not_found', `No open ask is ${name}. \`farhand inbox\` lists them.`);
  if (others.length === 0) return ask;
  const choices = [ask, ...others].map(({ id, repoName }) => `${number ? shortId(id) : id} (${repoName})`);
  throw new Failure('ambiguous', `Several asks are ${name}. Give one of ${choices.join(', ')}.`);
}
