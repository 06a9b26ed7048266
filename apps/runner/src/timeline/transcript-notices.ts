import type { NewEvent, NoticeCode } from '@farhand/protocol';
import type { SessionRecord } from '../host/contract.ts';
import type { TranscriptBatch } from '../transcripts/read.ts';
import { maskedEvent } from './delivery-tracker.ts';

const REPLACED = "The agent's transcript shrank or was replaced, so it is being read again from the top.";
const SKIPPED = "Some lines of the agent's transcript could not be read and are left out.";

function notice(key: string, code: NoticeCode, text: string): NewEvent {
  return maskedEvent(key, Date.now(), { type: 'notice', data: { code, text } });
}

function continuityNotices({ obstacle, continuity }: SessionRecord, at: number): NewEvent[] {
  if (!obstacle) return [];
  const instead = continuity === 'briefed' ? 'A brief of it goes before the first message.' : 'This one starts fresh.';
  const text = `The previous conversation could not be continued, because ${obstacle}. ${instead}`;
  return [maskedEvent('continuity', at, { type: 'notice', data: { code: 'continuity_failed', text } })];
}

function taskNotices({ taskObstacle }: SessionRecord, at: number): NewEvent[] {
  if (!taskObstacle) return [];
  const text = `This agent cannot give you tasks, because ${taskObstacle}. Everything else works.`;
  return [maskedEvent('no-tasks', at, { type: 'notice', data: { code: 'task_tools_off', text } })];
}

/** Where a launch fell short of what was asked. */
export function launchNotices(record: SessionRecord, at: number): NewEvent[] {
  return [...continuityNotices(record, at), ...taskNotices(record, at)];
}

/** What a reader of the timeline should know about a batch. Skipped lines are mentioned once in a session. */
export function transcriptNotices(conversationId: string, { replaced, skipped, cursor }: TranscriptBatch): NewEvent[] {
  return [
    ...(replaced ? [notice(`replaced:${conversationId}:${cursor.generation}`, 'transcript_replaced', REPLACED)] : []),
    ...(skipped > 0 ? [notice('skipped', 'transcript_skipped', SKIPPED)] : []),
  ];
}
