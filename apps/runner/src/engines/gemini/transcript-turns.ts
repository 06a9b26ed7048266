import type { Readings, TurnEnding } from '@farhand/protocol';
import type { ParsedEvent, TurnSigns } from '../../transcripts/format.ts';
import { asCount, asId, asObject, asObjects, asString, type Json, textOf } from '../../transcripts/json.ts';
import { isApiError, readError } from './transcript-errors.ts';

export const CANCELLED = /^(?:Request cancelled|User cancelled the request)\.$/;
/** Notices with which Gemini gives up a turn, and those with which it says that the last reply was cut short. */
const GAVE_UP =
  /^(?:Agent execution (?:stopped|blocked): |The session has reached the maximum |Sending this message \(|A potential loop was detected)/;
const CUT_SHORT = /^⚠️ +(Response (?:stopped|truncated) .*)/;
const MODEL_CHANGED = /^(?:Model set to|Switched to fallback model) (\S+)/;
/** Esc while the model is being chosen is recorded before the prompt is, by no more than this. */
const EARLY_CANCEL_MS = 5000;

const TAKEN_BACK: TurnEnding = { outcome: 'interrupted', takenBack: true };
const UNFINISHED: TurnEnding = {
  outcome: 'failed',
  error: { kind: 'other', text: 'Gemini CLI stopped before its reply.' },
};

export interface TurnState {
  /** How far the latest turn has come. Unset once it is known to have ended. */
  phase: 'asked' | 'working' | 'replied';
  /** When Esc was last pressed outside a turn. */
  cancelledAt: number;
}

function contextOf({ tokens, model }: Json): Readings {
  const used = asCount(asObject(tokens).input);
  return used ? { context: { used, size: asId(model).startsWith('gemma-4') ? 256_000 : 1_048_576 } } : {};
}

function promptSigns({ timestamp }: Json, state: Partial<TurnState>): TurnSigns {
  const wasCancelled = Date.parse(asString(timestamp)) - (state.cancelledAt ?? 0) < EARLY_CANCEL_MS;
  Object.assign(state, { phase: 'asked', cancelledAt: undefined });
  return { starts: true, wouldEnd: wasCancelled ? TAKEN_BACK : UNFINISHED };
}

/** A reply is written first without its tool calls, so no reply is known to be a turn's last. */
function replySigns(message: Json, events: ParsedEvent[], state: Partial<TurnState>): TurnSigns | undefined {
  const calls = asObjects(message.toolCalls);
  const readings = contextOf(message);
  // A cancelled call's result can be written after its turn has ended.
  if (!state.phase && calls.length > 0) return undefined;
  if (calls.length === 0 && events.some(({ event }) => event.type === 'assistant.message')) {
    state.phase = 'replied';
    return { works: true, wouldEnd: { outcome: 'completed' }, readings };
  }
  state.phase = 'working';
  const isCancelled = calls.some(({ status }) => status === 'cancelled');
  return { works: calls.length === 0, wouldEnd: isCancelled ? { outcome: 'interrupted' } : UNFINISHED, readings };
}

/** Gemini records no error that it retries. It does record some that are not the turn's, such as an MCP server's. */
function noticeSigns({ type, content, timestamp }: Json, state: Partial<TurnState>): TurnSigns | undefined {
  const [text, { phase }] = [textOf(content), state];
  const failed = (words: string): TurnEnding => ({ outcome: 'failed', error: readError(words, timestamp) });
  const end = (ends: TurnEnding): TurnSigns => {
    state.phase = undefined;
    return { ends };
  };
  const [model, cutShort] = [MODEL_CHANGED.exec(text)?.[1], CUT_SHORT.exec(text)?.[1]];
  const isAnswering = phase === 'asked' || phase === 'working';
  if (model) return { readings: { model } };
  if (cutShort && phase) return { wouldEnd: failed(cutShort) };
  if (CANCELLED.test(text)) {
    if (isAnswering) return end(phase === 'asked' ? TAKEN_BACK : { outcome: 'interrupted' });
    state.cancelledAt = Date.parse(asString(timestamp)) || undefined;
  }
  if (!isAnswering) return undefined;
  if (isApiError(text)) return end(failed(text));
  return type === 'error' || GAVE_UP.test(text) ? { wouldEnd: failed(text) } : undefined;
}

export function turnSigns(entry: Json, events: ParsedEvent[], state: Partial<TurnState>): TurnSigns | undefined {
  if (events.some(({ event }) => event.type === 'conversation.compacted')) return { readings: { context: null } };
  if (entry.type === 'user')
    return events.some(({ proof }) => proof?.kind === 'prompt') ? promptSigns(entry, state) : undefined;
  if (entry.type === 'gemini') return events.length > 0 ? replySigns(entry, events, state) : undefined;
  return 'content' in entry ? noticeSigns(entry, state) : undefined;
}
