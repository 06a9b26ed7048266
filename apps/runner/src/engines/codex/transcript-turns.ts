import type { TurnEnding } from '@farhand/protocol';
import type { ParsedEvent, TurnSigns } from '../../transcripts/format.ts';
import { asObject, asObjects, asString, isObject, type Json } from '../../transcripts/json.ts';
import { readTurnError } from './transcript-errors.ts';
import { readQuota, readSettings, readTokenCount } from './transcript-readings.ts';

export interface SignState {
  /**
   * Codex runs a prompt, a `!` command and a compaction each as a task. A task becomes a turn, and is `begun`, at its
   * prompt or at the model's first output. Until then this says whether a person's prompt is expected.
   */
  task: 'prompted' | 'unprompted' | 'begun';
  /** When the quotas that are used up will all have been reset. */
  usedUpUntil: number;
}

function isModelOutput({ type, payload }: Json, events: ParsedEvent[]): boolean {
  // A script's call gives no event.
  if (asObject(payload).type === 'custom_tool_call') return true;
  return events.some(({ event }) => type === 'response_item' || event.type.startsWith('assistant.'));
}

function ending(ends: TurnEnding, state: Partial<SignState>): TurnSigns {
  const { task } = state;
  delete state.task;
  // A task can fail or be interrupted before its prompt is recorded.
  const starts = ends.outcome === 'failed' ? task !== 'begun' : ends.outcome === 'interrupted' && task === 'prompted';
  return { starts: starts && task !== undefined, ends };
}

function signsOfWork(entry: Json, events: ParsedEvent[], state: Partial<SignState>): TurnSigns | undefined {
  const { task } = state;
  const isPrompt = events.some(({ proof }) => proof?.kind === 'prompt');
  if (!task) {
    // Old versions record no tasks. In newer ones, a command that was left running can finish between them.
    if (isPrompt) return { starts: true };
    return events.at(-1)?.event.type === 'assistant.message' ? { wouldEnd: { outcome: 'completed' } } : undefined;
  }
  if (task === 'begun') return undefined;
  if (!isPrompt && !isModelOutput(entry, events)) return undefined;
  state.task = 'begun';
  return { starts: true };
}

/** An error that Codex recovers from by itself leaves nothing in its record. */
export function readSigns(entry: Json, events: ParsedEvent[], state: Partial<SignState>): TurnSigns | undefined {
  const payload = asObject(entry.payload);
  switch (entry.type === 'event_msg' && payload.type) {
    case 'task_started':
      state.task = asObject(payload.turn_attribution).turn_trigger === 'user' ? 'prompted' : 'unprompted';
      delete state.usedUpUntil;
      return undefined;
    case 'task_complete': {
      if (!isObject(payload.error)) return ending({ outcome: 'completed' }, state);
      const error = readTurnError(payload.error, Date.parse(asString(entry.timestamp)), state.usedUpUntil);
      return ending({ outcome: 'failed', error }, state);
    }
    case 'turn_aborted':
      return ending({ outcome: 'interrupted' }, state);
    case 'thread_settings_applied':
      return { readings: readSettings(asObject(payload.thread_settings)) };
    case 'token_count': {
      const usedUp = readQuota(payload).filter(({ usedPercent }) => usedPercent >= 100);
      state.usedUpUntil = Math.max(0, ...usedUp.map(({ resetsAt = '' }) => Date.parse(resetsAt) || 0));
      return { readings: readTokenCount(payload) };
    }
    default: {
      const questions = asObjects(asObject(payload.item).questions).map(({ title, options }) => ({
        title: asString(title),
        options: [options ?? []].flat().map(asString),
      }));
      const signs = signsOfWork(entry, events, state);
      return questions.length > 0 ? { ...signs, questions } : signs;
    }
  }
}
