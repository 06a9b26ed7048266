import type { SessionRow } from '@farhand/db';
import { ANSWER_MARK, type NewEvent } from '@farhand/protocol';
import { titleOf } from '../../platform/wording.ts';
import { latestLineOf } from '../last-line.ts';

function isPrompt(event: NewEvent): event is Extract<NewEvent, { type: 'user.message' }> {
  return event.type === 'user.message';
}

/** A task's answer is about an earlier request, and a subagent's prompt is the agent's own. */
function canBeTitle({ data }: Extract<NewEvent, { type: 'user.message' }>): boolean {
  return !data.agentId && !data.text.startsWith(ANSWER_MARK);
}

function isActivity({ type, data }: NewEvent): boolean {
  return type !== 'notice' && !('imported' in data && data.imported);
}

/** What a list shows of the session, once it has these events. */
export function progressAfter({ title }: SessionRow, events: NewEvent[]): Partial<SessionRow> {
  const prompt = events.filter(isPrompt).find(canBeTitle);
  return {
    title: title ?? (prompt && titleOf(prompt.data.text)),
    lastLine: latestLineOf(events),
    lastActiveAt: events.some(isActivity) ? new Date() : undefined,
  };
}
