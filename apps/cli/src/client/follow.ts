import { parseJson, TimelineEvent } from '@farhand/protocol';
import { proxiedFetch } from '@farhand/runner/network';
import { EventSource } from 'eventsource';
import type { Client } from './client.ts';

/** Calls back with each event after `after`, in order, and reconnects by itself. Returns what stops it. */
export function followEvents(
  { url, token }: Client,
  owner: string,
  after: number,
  listener: { onEvent(event: TimelineEvent): void; onBreak(isFinal: boolean): void },
): () => void {
  const source = new EventSource(`${url}${owner}/events/stream?after=${after}`, {
    fetch: (input, init) =>
      proxiedFetch(input, { ...init, headers: { ...init.headers, authorization: `Bearer ${token}` } }),
  });
  source.onmessage = ({ data }) => listener.onEvent(TimelineEvent.parse(parseJson(data)));
  source.onerror = () => listener.onBreak(source.readyState === source.CLOSED);
  return () => source.close();
}
