import { parseJson, TimelineEvent } from '@farhand/protocol';
import { proxiedFetch } from '@farhand/runner/network';
import { EventSource } from 'eventsource';

/** Calls back with each event of a stream, in order, and reconnects by itself. Returns what stops it. */
export function followEvents(
  stream: URL,
  token: string,
  listener: { onEvent(event: TimelineEvent): void; onBreak(isFinal: boolean): void },
): () => void {
  const source = new EventSource(stream, {
    fetch: (input, init) =>
      proxiedFetch(input, { ...init, headers: { ...init.headers, authorization: `Bearer ${token}` } }),
  });
  source.onmessage = ({ data }) => listener.onEvent(TimelineEvent.parse(parseJson(data)));
  source.onerror = () => listener.onBreak(source.readyState === source.CLOSED);
  return () => source.close();
}
