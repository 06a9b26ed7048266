import { randomUUID } from 'node:crypto';
import { EventEmitter, on } from 'node:events';
import { createInterface, type Interface } from 'node:readline';
import { type ApprovalDecision, type EventData, Failure, type TimelineEvent } from '@farhand/protocol';

import type { Client } from '../client/client.ts';
import { followEvents } from '../client/follow.ts';
import { AGENT_CANNOT_ALLOW, isInsideAgent } from '../inbox/own-session.ts';
import { ChatRenderer } from './render.ts';

const DECISIONS: Record<string, ApprovalDecision> = { y: 'allow', yes: 'allow', a: 'always', always: 'always' };

/** One chat in this terminal. */
export class TerminalChat {
  readonly #client: Client;
  readonly #id: string;
  readonly #events = new EventEmitter();
  readonly #terminal: Interface = createInterface({
    input: process.stdin,
    output: process.stdin.isTTY ? process.stdout : undefined,
  });
  readonly #lines: AsyncIterator<string> = this.#terminal[Symbol.asyncIterator]();
  readonly #unfollow: () => void;
  #isAnswering = false;
  #isBroken = false;
  #isInputOpen = true;

  constructor(client: Client, chatId: string, after: number) {
    this.#client = client;
    this.#id = chatId;
    const renderer = new ChatRenderer();
    const stream = client.urlOf('GET /v1/chats/{id}/events/stream', { id: chatId, query: { after } });
    this.#unfollow = followEvents(stream, client.token, {
      onEvent: (event) => {
        this.#isBroken = false;
        this.#show(renderer.render(event));
        this.#events.emit('event', event);
      },
      onBreak: (isFinal) => {
        if (isFinal) this.#events.emit('gone');
        else if (!this.#isBroken) console.error('The server is unreachable. Reconnecting; nothing is lost.');
        this.#isBroken = true;
      },
    });
    this.#terminal.on('SIGINT', () => this.#interrupt()).on('close', () => (this.#isInputOpen = false));
  }

  /** Undefined at the end of the input. */
  async ask(prompt: string): Promise<string | undefined> {
    this.#terminal.setPrompt(prompt);
    if (this.#isInputOpen) this.#terminal.prompt();
    return (await this.#lines.next()).value;
  }

  /** Resolves when the turn has ended, with whether it went well. */
  async say(text: string): Promise<boolean> {
    const id = randomUUID();
    const events = on(this.#events, 'event', { close: ['gone'] }) as AsyncIterable<[TimelineEvent]>;
    this.#isAnswering = true;
    await this.#client.call('POST /v1/chats/{id}/messages', { id: this.#id, body: { id, text } });
    let lastCallFailed = false;
    for await (const [{ type, data }] of events) {
      if (type === 'approval.requested') await this.#approve(data);
      if (type === 'tool.result') lastCallFailed = data.isError;
      if (type !== 'turn.ended' || data.messageId !== id) continue;
      this.#isAnswering = false;
      return data.outcome === 'completed' && !lastCallFailed;
    }
    throw new Failure('unavailable', 'The server refused to go on with this chat. Check that you are still signed in.');
  }

  close(): void {
    this.#unfollow();
    this.#terminal.close();
  }

  async #approve({ id, action }: EventData<'approval.requested'>): Promise<void> {
    const isAgent = await isInsideAgent(this.#client);
    if (isAgent) console.error(AGENT_CANNOT_ALLOW);
    const always = action === 'stop' ? '' : '[a]lways in this chat, ';
    const answer = isAgent ? 'no' : await this.ask(`Allow? [y]es, ${always}[N]o: `);
    const decision = DECISIONS[answer?.trim().toLowerCase() ?? ''] ?? 'deny';
    const input = { id: this.#id, approvalId: id, body: { decision } };
    await this.#client.call('POST /v1/chats/{id}/approvals/{approvalId}', input).catch((error: unknown) => {
      if (!(error instanceof Failure && error.code === 'conflict')) throw error;
      console.error(error.message);
    });
  }

  /** A run reports while the person is typing, so their line is drawn again after it. */
  #show(text: string): void {
    const atPrompt = text && !this.#isAnswering && this.#isInputOpen && process.stdin.isTTY;
    process.stdout.write(atPrompt ? `\r\x1b[K${text}` : text);
    if (atPrompt) this.#terminal.prompt(true);
  }

  #interrupt(): void {
    if (!this.#isAnswering) this.#terminal.close();
    else this.#client.call('POST /v1/chats/{id}/stop', { id: this.#id }).catch(() => this.#events.emit('gone'));
  }
}
