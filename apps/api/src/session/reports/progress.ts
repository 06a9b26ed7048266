import type { SessionRow } from '@farhand/db';
import { ANSWER_MARK, isFixRequest, type NewEvent } from '@farhand/protocol';
import { titleOf } from '../../platform/wording.ts';
import { latestLineOf } from '../last-line.ts';

function isPrompt(event: NewEvent): event is Extract<NewEvent, { type: 'user.message' }> {
  return event.type === 'user.message';
}

const BARE_COMMAND = /^\/[\w:-]+\s*$/;
/** The console adds such lines after a message. */
const ATTACHMENT_LINE = '\n\nAttached file: `';

/** A task's answer and a fix request are about earlier work, a subagent's prompt is the agent's own, and `/model` names no work. */
function canBeTitle({ data }: Extract<NewEvent, { type: 'user.message' }>): boolean {
  return (
    !data.agentId && !data.text.startsWith(ANSWER_MARK) && !isFixRequest(data.text) && !BARE_COMMAND.test(data.text)
  );
}

function isActivity({ type, data }: NewEvent): boolean {
  return type !== 'notice' && type !== 'turn.changes' && !('imported' in data && data.imported);
}

/** What a list shows of the session, once it has these events. */
export function progressAfter({ title }: SessionRow, events: NewEvent[]): Partial<SessionRow> {
  const prompt = events.filter(isPrompt).find(canBeTitle);
  return {
    title: title ?? (prompt && titleOf(prompt.data.text.split(ATTACHMENT_LINE)[0] ?? '')),
    lastLine: latestLineOf(events),
    lastActiveAt: events.some(isActivity) ? new Date() : undefined,
  };
}
