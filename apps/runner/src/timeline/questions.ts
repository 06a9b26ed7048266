import type { NewEvent } from '@farhand/protocol';
import type { PlacedSigns } from '../transcripts/entries.ts';
import { maskedEvent } from './delivery-tracker.ts';
import { derivedId } from './derived-id.ts';

const WHY = 'The agent asked this and went on. Your answer reaches it as a message.';

/** A question that does not stop the agent is a task for the person. */
export function questionEvents(sessionId: string, { questions = [], key, at }: PlacedSigns): NewEvent[] {
  return questions.map(({ title, options }, index) => {
    const id = derivedId(sessionId, `${key} ${index}`);
    const input = { title, why: WHY, options, kind: options.length > 1 ? 'choose' : 'answer' } as const;
    return maskedEvent(`question:${id}`, at, { type: 'task.requested', data: { id, name: 'assign_task', input } });
  });
}
