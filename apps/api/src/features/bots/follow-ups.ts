import type { TimelineEvent } from '@farhand/protocol';

/** A session's news can reach a chat before the result of the call that caused it. */
export function isFollowUp({ type }: TimelineEvent): boolean {
  return ['message.state', 'ask.state', 'run.state', 'agent.answered'].includes(type);
}

/** Moves the news that came during a call to after its result, so that "Delivered" never follows the reply. */
export function resultsFirst(events: TimelineEvent[]): TimelineEvent[] {
  const [ordered, early]: [TimelineEvent[], TimelineEvent[]] = [[], []];
  for (const event of events) {
    if (isFollowUp(event)) early.push(event);
    else if (event.type === 'tool.result') ordered.push(event, ...early.splice(0));
    else if (event.type === 'notice' && event.data.code !== 'session_reaped') ordered.push(event);
    else ordered.push(...early.splice(0), event);
  }
  return [...ordered, ...early];
}

/** The first piece of news at the end of these events, which a result may yet have to go before. */
export function firstUnplaced(events: TimelineEvent[]): TimelineEvent | undefined {
  const last = events.findLastIndex((event) => !isFollowUp(event) && event.type !== 'notice');
  return events.slice(last + 1).find(isFollowUp);
}
