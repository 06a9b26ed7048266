import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import type { Api, TimelineEntry } from '../../support/api.ts';
import type { TerminalClient } from '../../support/terminal.ts';
import { parentOf, until } from '../../support/wait.ts';

const SEND_INTERVAL_MS = 60;
const RECONNECT_MS = 500;
/** Faults add up: a silence, then a token request on a dead connection, then a restart on a busy machine. */
const RECOVERY_DEADLINE_MS = 120_000;
/** Sending pauses at this many unsettled messages, so that a long break leaves no endless queue. */
const MAX_UNSETTLED = 8;
export const FINAL_STATES = ['delivered', 'returned', 'unconfirmed', 'cancelled'];

export type Sent = { id: string; text: string };

/** What people do to one session: send it numbered messages, follow its timeline and watch its terminal. */
export class Traffic {
  readonly api: Api;
  readonly id: string;
  readonly pid: number;
  readonly hostPid: number;
  /** The messages that the server accepted, in order. */
  readonly sent: Sent[] = [];
  /** Each event as it was when the follower first got it. */
  readonly followed: TimelineEntry[] = [];
  /** The last state of each message that the follower saw. */
  readonly states = new Map<string, string>();
  viewer: TerminalClient | undefined;
  /** Why a client last had to try again. */
  lastBreak: unknown;
  readonly #cwd: string;
  readonly #watching: Promise<unknown>;
  #follower: WebSocket | undefined;
  #flow: { done: Promise<void>; on: boolean } | undefined;
  #closed = false;

  constructor(api: Api, session: { id: string; pid: number; cwd: string }) {
    this.api = api;
    this.id = session.id;
    this.pid = session.pid;
    this.hostPid = parentOf(session.pid);
    this.#cwd = session.cwd;
    this.#watching = Promise.all([this.#keepUp(() => this.#follow()), this.#keepUp(() => this.#view())]);
  }

  get path(): string {
    return `/v1/sessions/${this.id}`;
  }

  get ended(): boolean {
    return this.followed.some(({ type }) => type === 'session.ended');
  }

  /** The lines that the program itself read. */
  received(): string[] {
    const file = join(this.#cwd, `received-${this.id}`);
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  }

  unsettled(): Sent[] {
    return this.sent.filter(({ id }) => !FINAL_STATES.includes(this.states.get(id) ?? ''));
  }

  /** Repeats the request under one id until it is answered, as a client must. An ended session refuses it. */
  async send(padding = ''): Promise<Sent> {
    const message = { id: randomUUID(), text: `message ${this.sent.length + 1}${padding}` };
    for (; !this.#closed; await sleep(RECONNECT_MS)) {
      const answer = await this.api.post(`${this.path}/messages`, message).catch((error) => this.#broke(error));
      if (answer?.status === 200) this.sent.push(message);
      if (answer?.status === 200 || answer?.body.error?.code === 'session_ended') break;
      this.#broke(answer?.body);
    }
    return message;
  }

  /** Sends messages one after another until `pause`. */
  flow(): this {
    const flow = { on: true, done: Promise.resolve() };
    flow.done = (async () => {
      for (; flow.on && !this.ended; await sleep(SEND_INTERVAL_MS)) {
        if (this.unsettled().length < MAX_UNSETTLED) await this.send();
      }
    })();
    this.#flow = flow;
    return this;
  }

  async pause(): Promise<void> {
    if (this.#flow) this.#flow.on = false;
    await this.#flow?.done;
  }

  /** Resolves once the program has read two more messages, of which one may have been on its way already. */
  async progress(): Promise<void> {
    const before = this.received().length;
    await until('messages to reach the program', () => this.received().length >= before + 2, RECOVERY_DEADLINE_MS);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#follower?.terminate();
    await Promise.all([this.viewer?.close(), this.pause(), this.#watching]);
  }

  #broke(cause: unknown): undefined {
    this.lastBreak = cause ?? this.lastBreak;
  }

  async #keepUp(connect: () => Promise<unknown>): Promise<void> {
    for (; !this.#closed && !this.ended; await sleep(RECONNECT_MS))
      await connect().catch((error) => this.#broke(error));
  }

  #follow(): Promise<unknown> {
    const url = `${this.api.url}${this.path}/events/socket?after=${this.followed.at(-1)?.seq ?? 0}`;
    this.#follower = new WebSocket(url, { headers: { authorization: `Bearer ${this.api.token}` } });
    this.#follower.on('message', (frame) => {
      for (const event of JSON.parse(frame.toString()).items ?? []) {
        this.followed.push(event);
        if (event.type === 'message.state') this.states.set(event.data.id, event.data.state);
      }
    });
    return once(this.#follower, 'close');
  }

  async #view(): Promise<void> {
    this.viewer = await this.api.terminal(this.id);
    await (this.#closed ? this.viewer.close() : this.viewer.closed);
  }
}
