import { type FollowFrame, MAX_EVENTS_PER_PAGE, parseJson, type TimelineEvent } from '@farhand/protocol';
import type { Client } from '../client/client.ts';
import { mayPass } from '../client/outage.ts';
import { stayConnected } from '../client/socket.ts';

/** Resolves once it has taken the events, with whether it wants more. */
export type Reader = (events: TimelineEvent[]) => Promise<boolean>;

/** Gives the number of the last event, or undefined if the reader has had enough. */
export async function readStored(client: Client, id: string, reader: Reader): Promise<number | undefined> {
  for (let after = 0; ; ) {
    const query = { after, limit: MAX_EVENTS_PER_PAGE };
    const { items, next } = await client.call('GET /v1/sessions/{id}/events', { id, query });
    if (!(await reader(items))) return undefined;
    after = items.at(-1)?.seq ?? after;
    if (next === null) return after;
  }
}

/** Gives the reader each later event once, through any break, until it has had enough. */
export async function followLive(client: Client, id: string, from: number, reader: Reader): Promise<void> {
  const done = new AbortController();
  let [after, isBroken] = [from, false];
  await stayConnected(
    client,
    {
      url: () => client.urlOf('GET /v1/sessions/{id}/events/socket', { id, query: { after } }),
      onOpen: (socket) => (data) => {
        isBroken = false;
        const frame = parseJson(data.toString()) as FollowFrame | undefined;
        if (frame?.type !== 'events') return;
        after = frame.items.at(-1)?.seq ?? after;
        socket.pause();
        void reader(frame.items).then((wantsMore) => (wantsMore ? socket.resume() : done.abort()));
      },
      async onBreak(): Promise<void> {
        await client.call('GET /v1/sessions/{id}', { id }).catch((error: unknown) => {
          if (!mayPass(error)) throw error;
          if (!isBroken) console.error('The server is not answering. Reconnecting; nothing is lost.');
          isBroken = true;
        });
      },
    },
    done.signal,
  );
}
