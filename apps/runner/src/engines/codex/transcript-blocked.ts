import type { ParsedEvent } from '../../transcripts/format.ts';
import { asObject, type Json } from '../../transcripts/json.ts';

const REASON = "A hook blocked the prompt. Codex shows the hook's reason in the terminal.";

const SHOWN_REASON = /^• Blocked by hook *\n +└ (.*(?:\n {4}\S.*)*)/m;

/** What Codex drew under the latest prompt. The last `›` is the input box, and the one before it is that prompt. */
export function blockReason(screen: string): string | undefined {
  return SHOWN_REASON.exec(screen.split(/^›/m).at(-2) ?? '')?.[1];
}

export interface TurnState {
  /** A prompt began this turn, and nothing has been recorded in it. */
  isEmptyTurn: boolean;
}

/** The only trace of a prompt that a hook refused is a turn that ends well with nothing in it. */
export function followTurn(payload: Json, state: Partial<TurnState>): ParsedEvent[] | undefined {
  const { type, error } = payload;
  const wasEmpty = state.isEmptyTurn;
  if (type === 'task_started' && asObject(payload.turn_attribution).turn_trigger === 'user') state.isEmptyTurn = true;
  else if (type !== 'thread_settings_applied') delete state.isEmptyTurn;
  if (type !== 'task_complete' || !wasEmpty || error || payload.last_agent_message) return undefined;
  const event = { type: 'agent.error', data: { text: REASON } } as const;
  return [{ event, proof: { kind: 'blocked', text: '', reason: REASON } }];
}
