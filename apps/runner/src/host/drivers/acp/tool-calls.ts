import { randomUUID } from 'node:crypto';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { SubagentMeta } from '../../acp-adapter.ts';
import type { RecordEntry, Subagent } from '../../acp-contract.ts';
import { AgentFault } from './budget.ts';
import { callView, diffsIn, resultView, type ToolState } from './tool-view.ts';

const MAX_OPEN_CALLS = 500;
const MAX_OPEN_CHARACTERS = 48 * 1024 * 1024;
const REMEMBERED_CALLS = 1000;

interface OpenCall {
  /** An agent may use an id of its own again in another turn. */
  callId: string;
  state: ToolState;
  characters: number;
  recorded?: { withDiffs: boolean };
}

/** A call comes in pieces, and its input may follow its start. This records it once, and its result once. */
export class ToolCalls {
  anySinceReset = false;
  readonly #add: (entry: RecordEntry) => void;
  readonly #open = new Map<string, OpenCall>();
  #finished: string[] = [];

  constructor(add: (entry: RecordEntry) => void) {
    this.#add = add;
  }

  isOpen(toolCallId: string): boolean {
    return this.#open.has(toolCallId);
  }

  update(update: ToolCallUpdate, isNew: boolean): void {
    const { toolCallId } = update;
    if (!isNew && !this.isOpen(toolCallId) && this.#finished.includes(toolCallId)) return;
    const call = this.#merge(update);
    const { status } = call.state;
    if (status === 'in_progress') this.#record(call);
    if (status !== 'completed' && status !== 'failed') return;
    this.#record(call);
    this.#open.delete(toolCallId);
    this.#finished = [...this.#finished.slice(-REMEMBERED_CALLS), toolCallId];
    const diffs = call.recorded?.withDiffs || status === 'failed' ? [] : diffsIn(call.state.content);
    const result = { ...resultView(call.state), ...(diffs.length > 0 && { diffs }) };
    this.#add({
      type: 'result',
      callId: call.callId,
      isError: status === 'failed',
      ...result,
      by: this.#subagentOf(call),
    });
  }

  /** All that is known of a call that waits for approval. */
  asked(update: ToolCallUpdate): ToolState {
    const call = this.#merge({ ...update, status: 'pending' });
    this.#record(call);
    const { state } = call;
    // What described it must not pass for its result.
    call.state = { ...state, content: undefined };
    return state;
  }

  /** The turn is over. A result may still come for these. */
  recordWaiting(): void {
    for (const call of this.#open.values()) this.#record(call);
  }

  /** For a new prompt. */
  reset(): void {
    this.anySinceReset = false;
    this.#finished = [...this.#finished, ...this.#open.keys()].slice(-REMEMBERED_CALLS);
    this.#open.clear();
  }

  #merge(update: ToolCallUpdate): OpenCall {
    const { toolCallId, title } = update;
    const first = { callId: randomUUID(), state: { toolCallId, firstTitle: title ?? undefined }, characters: 0 };
    const call: OpenCall = this.#open.get(toolCallId) ?? first;
    call.state = { ...call.state, ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)) };
    call.characters = JSON.stringify(call.state).length;
    this.#open.set(toolCallId, call);
    this.anySinceReset = true;
    const characters = [...this.#open.values()].reduce((sum, open) => sum + open.characters, 0);
    if (this.#open.size > MAX_OPEN_CALLS || characters > MAX_OPEN_CHARACTERS)
      throw new AgentFault('sent a flood of tool calls that never end, so Farhand stopped it.');
    return call;
  }

  #record(call: OpenCall): void {
    if (call.recorded) return;
    const view = callView(call.state);
    call.recorded = { withDiffs: 'diffs' in view.input };
    this.#add({ type: 'call', callId: call.callId, ...view, by: this.#subagentOf(call) });
  }

  #subagentOf({ state }: OpenCall): Subagent | undefined {
    const meta = state._meta?.farhand as SubagentMeta | undefined;
    return meta && { agentId: String(meta.agentId), parentCallId: this.#open.get(meta.parentToolCallId ?? '')?.callId };
  }
}
