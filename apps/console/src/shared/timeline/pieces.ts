import type { TimelineEvent } from '@farhand/protocol';

/**
 * Joins the pieces of a reply that follow each other, so that a long reply pushes nothing out of a bounded window.
 * The first event and the last keep their numbers, from which the next pages are read.
 */
export function joinPieces(events: TimelineEvent[]): TimelineEvent[] {
  const joined: TimelineEvent[] = [];
  for (const event of events) {
    const last = joined.length > 1 ? joined.at(-1) : undefined;
    if (event.type === 'assistant.delta' && last?.type === event.type && last.data.replyId === event.data.replyId) {
      joined[joined.length - 1] = { ...event, data: { ...event.data, text: last.data.text + event.data.text } };
    } else joined.push(event);
  }
  return joined;
}
