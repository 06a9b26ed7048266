import { randomUUID } from 'node:crypto';
import type { ContentChunk, SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { todoAt } from '../../../transcripts/format.ts';
import { textOf } from '../../../transcripts/json.ts';
import type { RecordEntry } from '../../acp-contract.ts';
import { Passage, type PassageKind } from './passage.ts';
import type { ConversationRecord } from './record.ts';
import { ToolCalls } from './tool-calls.ts';
import type { ToolState } from './tool-view.ts';

/** Each piece of a reply is a stored event, so they are gathered for this long. */
const DELTA_INTERVAL_MS = 200;
/** Outside a turn nothing else says that a passage is over. */
const QUIET_MS = 2000;

/** Puts an agent's updates together as entries of the record. */
export class Recorder {
  readonly tools: ToolCalls = new ToolCalls((entry) => this.#add(entry));
  /** What it is hearing. Before the first prompt, an agent only repeats the past. */
  phase: 'ignored' | 'replay' | 'turn' | 'between' = 'ignored';
  /** Cut out of a replay. */
  replayNoise: RegExp | undefined;
  readonly #record: ConversationRecord;
  readonly #guard: (work: () => void) => void;
  #passage: Passage | undefined;
  #deltaTimer: NodeJS.Timeout | undefined;
  #quietTimer: NodeJS.Timeout | undefined;

  /** `guard` runs work that a timer starts, and hears if that finds a fault. */
  constructor(record: ConversationRecord, guard: (work: () => void) => void) {
    this.#record = record;
    this.#guard = guard;
  }

  update(update: SessionUpdate): void {
    if (this.phase === 'ignored') return;
    const { sessionUpdate: kind } = update;
    if (kind === 'agent_message_chunk') this.#hear('reply', update);
    if (kind === 'agent_thought_chunk') this.#hear('thought', update);
    // At any other time it is an echo of what Farhand sent.
    if (kind === 'user_message_chunk' && this.phase === 'replay') this.#hear('prompt', update);
    if (kind === 'tool_call') this.endPassage();
    if (kind === 'tool_call' || kind === 'tool_call_update') this.tools.update(update, kind === 'tool_call');
    if (kind !== 'plan') return;
    this.endPassage();
    const items = update.entries.map(({ content, status }, index) => todoAt(index, content, status));
    this.#add({ type: 'plan', callId: randomUUID(), items });
  }

  asked(call: ToolCallUpdate): ToolState {
    this.endPassage();
    return this.tools.asked(call);
  }

  endPassage(): void {
    clearTimeout(this.#deltaTimer);
    clearTimeout(this.#quietTimer);
    const whole = this.#passage?.whole();
    [this.#passage, this.#deltaTimer] = [undefined, undefined];
    if (whole) this.#add(whole);
  }

  /** Records all that it still holds. */
  flush(): void {
    this.#guard(() => this.endPassage());
    this.#guard(() => this.tools.recordWaiting());
  }

  #hear(kind: PassageKind, { content, messageId }: ContentChunk): void {
    const id = messageId ?? undefined;
    const isReplay = this.phase === 'replay';
    // With no ids, two prompts in a row would become one.
    if (this.#passage?.kind !== kind || this.#passage.messageId !== id || (kind === 'prompt' && !id)) this.endPassage();
    const passage = this.#passage ?? new Passage(kind, id);
    this.#passage = passage;
    const text = content.type === 'resource_link' ? content.uri : textOf([content]);
    passage.append(isReplay && this.replayNoise ? text.replace(this.replayNoise, '') : text);
    if (isReplay) return;
    this.#deltaTimer ??= setTimeout(() => this.#guard(() => this.#stream(passage)), DELTA_INTERVAL_MS);
    clearTimeout(this.#quietTimer);
    if (this.phase === 'between') this.#quietTimer = setTimeout(() => this.#guard(() => this.endPassage()), QUIET_MS);
  }

  #stream(passage: Passage): void {
    this.#deltaTimer = undefined;
    const delta = passage.nextDelta();
    if (delta) this.#add(delta);
  }

  #add(entry: RecordEntry): void {
    this.#record.addFromAgent(entry);
  }
}
