import { MAX_EVENT_BYTES, type TimelineEvent } from '@farhand/protocol';

/** A todo list follows its call, and a turn's end its cause, within this many events. */
const LOOK_AHEAD = 50;

const isOwn = ({ data }: TimelineEvent): boolean => !('agentId' in data && data.agentId);

/** Whether the one event says all that the other does. */
function covers(one: TimelineEvent, other: TimelineEvent): boolean {
  if (one.type === 'todos.changed') {
    const isSuccess = other.type === 'tool.call' || (other.type === 'tool.result' && !other.data.isError);
    return isSuccess && other.data.callId === one.data.callId;
  }
  if (one.type !== 'turn.ended' || !isOwn(other)) return false;
  if (other.type === 'turn.interrupted') return one.data.outcome === 'interrupted';
  return other.type === 'agent.error' && Boolean(one.data.error?.text.includes(other.data.text.trim()));
}

/** The one event with both texts, if they are pieces of one reply that fit in it. */
function joined(one: TimelineEvent | undefined, next: TimelineEvent): TimelineEvent | undefined {
  if (one?.type !== 'assistant.delta' || next.type !== 'assistant.delta') return undefined;
  const { replyId, text } = one.data;
  if (replyId !== next.data.replyId || text.length > MAX_EVENT_BYTES) return undefined;
  return { ...one, data: { replyId, text: text + next.data.text } };
}

/** Joins a reply's pieces. Leaves out an error or an interruption that its turn's end repeats, and a call that its todo list shows. */
export async function* withoutRepeats(events: AsyncIterable<TimelineEvent>): AsyncGenerator<TimelineEvent> {
  let held: TimelineEvent[] = [];
  for await (const event of events) {
    if (event.type === 'turn.started') yield* held.splice(0);
    const longer = joined(held.at(-1), event);
    if (longer) held[held.length - 1] = longer;
    if (longer || held.some((earlier) => covers(earlier, event))) continue;
    held = [...held.filter((earlier) => !covers(event, earlier)), event];
    yield* held.splice(0, held.length - LOOK_AHEAD);
  }
  yield* held;
}
