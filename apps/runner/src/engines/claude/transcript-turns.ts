import type { TurnEnding } from '@farhand/protocol';
import type { ParsedEvent, TurnSigns } from '../../transcripts/format.ts';
import { asId, asObject, asObjects, type Json } from '../../transcripts/json.ts';
import { readApiError } from './transcript-errors.ts';

const COMPLETED: TurnEnding = { outcome: 'completed' };
const INTERRUPTED: TurnEnding = { outcome: 'interrupted' };
/** Esc before any output puts the prompt back in the input box, and nothing is recorded of that. */
const TAKEN_BACK: TurnEnding = { outcome: 'interrupted', takenBack: true };

export interface TurnState {
  /** While a prompt has no answer, the id of the entry before it. If it is taken back, the next entry follows that one. */
  beforePrompt: string;
  /** The model has been asked for that answer, so no other prompt can join it. */
  wasSent: boolean;
  /** The last entry was a `!` command, and its output will be given to the model as a prompt. */
  afterShell: boolean;
}

function replySigns(entry: Json): TurnSigns {
  const { model, content } = asObject(entry.message);
  if (entry.isApiErrorMessage === true) {
    const failed: TurnEnding = { outcome: 'failed', error: readApiError(entry) };
    // After this one, it may ask the model to go on.
    return entry.error === 'max_output_tokens' ? { wouldEnd: failed } : { ends: failed };
  }
  if (model === '<synthetic>') return {};
  const isAnswer = typeof content === 'string' || asObjects(content).at(-1)?.type === 'text';
  return { works: true, wouldEnd: isAnswer ? COMPLETED : INTERRUPTED };
}

function userSigns(entry: Json, events: ParsedEvent[], state: Partial<TurnState>): TurnSigns {
  if (events.some(({ event }) => event.type === 'turn.interrupted')) return { ends: INTERRUPTED };
  const typed = events.find(({ proof }) => proof)?.proof;
  const { afterShell } = state;
  state.afterShell = typed?.kind === 'command' && typed.text.startsWith('!');
  if (state.afterShell) return { starts: true, wouldEnd: COMPLETED };
  // This marks whatever the model is asked to answer, such as a skill or a background task's result. Older versions lack it.
  const isMarked = entry.turnPromptId !== undefined && entry.isCompactSummary !== true;
  if (!isMarked && typed?.kind !== 'prompt') return {};
  // Prompts that were queued together are answered together.
  if (state.wasSent && typed) state.beforePrompt = undefined;
  state.wasSent = undefined;
  const joins = state.beforePrompt !== undefined || (afterShell && !typed);
  state.beforePrompt ??= asId(entry.parentUuid);
  return { starts: !joins, works: true, wouldEnd: typed ? TAKEN_BACK : INTERRUPTED };
}

function signsOf(entry: Json, events: ParsedEvent[], state: Partial<TurnState>): TurnSigns {
  if (entry.type === 'assistant') return replySigns(entry);
  if (entry.type === 'user') return userSigns(entry, events, state);
  // If a conversation's first prompt is taken back, the next follows this entry, and not the one before that prompt.
  if (asObject(entry.attachment).type === 'prompt_snapshot') state.wasSent = true;
  // It follows the Stop hooks, and is left out while one of them makes the agent go on.
  return entry.subtype === 'turn_duration' ? { ends: COMPLETED } : {};
}

/** What an entry of the main conversation says of its turn. */
export function turnSigns(entry: Json, events: ParsedEvent[], state: Partial<TurnState>): TurnSigns {
  const leaves = 'parentUuid' in entry && !entry.logicalParentUuid && asId(entry.parentUuid) === state.beforePrompt;
  if (leaves) state.beforePrompt = undefined;
  const signs = signsOf(entry, events, state);
  if (entry.type === 'assistant' || signs.ends) state.beforePrompt = undefined;
  return { leaves, ...signs };
}
