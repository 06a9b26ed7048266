import { EventEmitter, once } from 'node:events';
import type { AdapterLink, SubagentMeta } from '../../host/acp-adapter.ts';
import { asObject, asObjects, asString, type Json } from '../../transcripts/json.ts';
import type { Message, ServerEvent, StepPart, ToolPart } from './server-events.ts';
import { callOf } from './tool-calls.ts';

const CALL_LAG_MS = 2000;

/** Reports what OpenCode does and leaves out of ACP: each call's tokens, its subagents, its todo list and compaction. */
export class Activity {
  /** The conversation. Any other session is a subagent's. */
  sessionId = '';
  readonly #link: AdapterLink;
  /** By session. */
  readonly #replies = new Map<string, Message>();
  /** By call. */
  readonly #running = new Map<string, ToolPart>();
  readonly #shown = new Set<unknown>();
  readonly #signals = new EventEmitter();
  #summaryId: string | undefined;

  constructor(link: AdapterLink) {
    this.#link = link;
  }

  agentOf(sessionId: string): string | undefined {
    return this.#replies.get(sessionId)?.agent;
  }

  isSummary(messageId: unknown): boolean {
    return messageId !== undefined && messageId === this.#summaryId;
  }

  hear({ type, properties }: ServerEvent): void {
    if (type === 'message.updated' && properties.info.role === 'assistant') {
      const { info } = properties;
      this.#replies.set(info.sessionID, info);
      if (info.summary === true && info.sessionID === this.sessionId) this.#summaryId = info.id;
    }
    if (type === 'message.part.updated' && properties.part.type === 'tool') this.#hearCall(properties.part);
    if (type === 'message.part.updated' && properties.part.type === 'step-finish') this.#count(properties.part);
    if (type === 'session.compacted' && properties.sessionID === this.sessionId)
      this.#link.record({ type: 'conversation.compacted', data: {} });
  }

  /** Hears each update once the host has it, so that what follows from it keeps its place among the replies. */
  passedOn({ toolCallId, status, rawOutput }: Json): void {
    if (status === 'in_progress') this.#shown.add(toolCallId);
    else this.#shown.delete(toolCallId);
    this.#signals.emit(`${toolCallId} ${status}`);
    const { todos } = asObject(asObject(rawOutput).metadata);
    if (!Array.isArray(todos)) return;
    const kept = asObjects(todos).filter((todo) => todo.status !== 'cancelled');
    const entries = kept.map((todo) => ({
      content: asString(todo.content),
      priority: 'medium',
      status: todo.status === 'in_progress' || todo.status === 'completed' ? todo.status : 'pending',
    }));
    this.#update({ sessionUpdate: 'plan', entries });
  }

  /** The call, once the host has heard of it and of all before it. A request for permission may come sooner. */
  async shown(callId: string): Promise<ToolPart | undefined> {
    const signal = AbortSignal.timeout(CALL_LAG_MS);
    if (!this.#shown.has(callId)) await Promise.allSettled([once(this.#signals, `${callId} in_progress`, { signal })]);
    return this.#running.get(callId);
  }

  #reportSubagent(part: ToolPart): void {
    const { sessionID: agentId } = part;
    const parent = [...this.#running.values()].find(({ state }) => state.metadata?.sessionId === agentId);
    const farhand: SubagentMeta = { agentId, parentToolCallId: parent?.callID };
    const update = { sessionUpdate: 'tool_call_update', ...callOf(part), _meta: { farhand } };
    this.#update(update);
    this.passedOn(update);
  }

  #hearCall(part: ToolPart): void {
    const { status } = part.state;
    const wasRunning = this.#running.delete(part.callID);
    if (status === 'running') this.#running.set(part.callID, part);
    // A call is sent again with each piece of its output, and when its old output is pruned.
    if (part.sessionID !== this.sessionId && wasRunning !== (status === 'running')) this.#reportSubagent(part);
  }

  #count({ id, sessionID, tokens }: StepPart): void {
    const reply = this.#replies.get(sessionID);
    const data = {
      replyId: id,
      model: reply && `${reply.providerID}/${reply.modelID}`,
      input: tokens.input,
      output: tokens.output + tokens.reasoning,
      cacheRead: tokens.cache.read,
      cacheWrite: tokens.cache.write,
      agentId: sessionID === this.sessionId ? undefined : sessionID,
    };
    this.#link.record({ type: 'usage', data });
  }

  #update(update: Json): void {
    this.#link.toHost({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: this.sessionId, update } });
  }
}
