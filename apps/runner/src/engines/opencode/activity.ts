import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { AdapterLink, SubagentMeta } from '../../host/acp-adapter.ts';
import type { Message, ServerEvent, StepPart, ToolPart } from './server-events.ts';
import { callOf } from './tool-calls.ts';

/** Reports what OpenCode does and leaves out of ACP: each call's tokens, its subagents, its todo list and compaction. */
export class Activity {
  /** The conversation. Any other session is a subagent's. */
  sessionId = '';
  readonly #link: AdapterLink;
  /** By session. */
  readonly #replies = new Map<string, Message>();
  /** By call. */
  readonly #running = new Map<string, ToolPart>();
  #summaryId: string | undefined;

  constructor(link: AdapterLink) {
    this.#link = link;
  }

  agentOf(sessionId: string): string | undefined {
    return this.#replies.get(sessionId)?.agent;
  }

  running(callId: string | undefined): ToolPart | undefined {
    return this.#running.get(callId ?? '');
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
    if (type === 'todo.updated' && properties.sessionID === this.sessionId) {
      const kept = properties.todos.filter(({ status }) => status !== 'cancelled');
      const entries = kept.map(({ content, status }) => ({
        content,
        priority: 'medium' as const,
        status: status === 'in_progress' || status === 'completed' ? status : ('pending' as const),
      }));
      this.#update({ sessionUpdate: 'plan', entries } as SessionUpdate);
    }
  }

  report(part: ToolPart): void {
    const { sessionID: agentId } = part;
    const parent = [...this.#running.values()].find(({ state }) => state.metadata?.sessionId === agentId);
    const farhand: SubagentMeta = { agentId, parentToolCallId: parent?.callID };
    const _meta = agentId === this.sessionId ? undefined : { farhand };
    this.#update({ sessionUpdate: 'tool_call_update', ...callOf(part), _meta });
  }

  #hearCall(part: ToolPart): void {
    const { status } = part.state;
    const wasRunning = this.#running.delete(part.callID);
    if (status === 'running') this.#running.set(part.callID, part);
    // A call is sent again with each piece of its output, and when its old output is pruned.
    if (part.sessionID !== this.sessionId && wasRunning !== (status === 'running')) this.report(part);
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

  #update(update: SessionUpdate): void {
    this.#link.toHost({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: this.sessionId, update } });
  }
}
