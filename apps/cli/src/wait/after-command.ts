import type { TimelineEvent } from '@farhand/protocol';
import type { Client } from '../client/client.ts';

const END_OF_TIMELINE = 2 ** 31 - 1;
/** A prompt that an engine writes for a command follows it this soon. A later one was typed by a person. */
const OWN_PROMPT_MS = 3000;

/** What followed from an engine's own command, such as `/compact`, `/review` or `!ls`. */
export interface AfterCommand {
  output: string[];
  isError: boolean;
  /** The turn that it began. An engine may write that turn's prompt itself, so no message is tied to it. */
  turnId?: string;
  /** Something else has entered since, so nothing more follows from the command. */
  isOver: boolean;
}

/** `command` is the command's own `user.message`. */
export function readAfterCommand([command, ...events]: TimelineEvent[]): AfterCommand {
  const after: AfterCommand = { output: [], isError: false, isOver: false };
  let hasActed = false;
  for (const { type, data, at } of events) {
    if ('agentId' in data || 'imported' in data) continue;
    if (type === 'command.output' || type === 'agent.error') {
      after.output.push(data.text);
      after.isError ||= type === 'agent.error' || data.isError === true;
    }
    hasActed ||= after.output.length > 0 || type === 'conversation.changed' || type === 'conversation.compacted';
    if (type === 'turn.started') after.turnId = data.turnId;
    if (type === 'turn.ended' && after.turnId) break;
    if (type !== 'user.message') continue;
    const isSoon = Date.parse(at) - Date.parse(command?.at ?? '') <= OWN_PROMPT_MS;
    return after.turnId && !data.messageId && !hasActed && isSoon
      ? after
      : { ...after, turnId: undefined, isOver: true };
  }
  return after;
}

/** From the message's own `user.message` on. */
export async function eventsFromMessage(client: Client, id: string, messageId: string): Promise<TimelineEvent[]> {
  const events: TimelineEvent[] = [];
  for (let before: number | string | null = END_OF_TIMELINE; before !== null; ) {
    const query: { before: number | string; limit: number } = { before, limit: 50 };
    const { items, next } = await client.call('GET /v1/sessions/{id}/events', { id, query });
    const at = items.findLastIndex(({ type, data }) => type === 'user.message' && data.messageId === messageId);
    events.unshift(...items.slice(Math.max(at, 0)));
    if (at >= 0) return events;
    before = next;
  }
  return [];
}
