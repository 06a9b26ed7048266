import { mapStrings, maskSecrets, type TaskCall } from '@farhand/protocol';
import { CALL_WAIT_MS } from '../host/task-calls.ts';
import type { Session } from '../sessions/session.ts';
import type { Server } from './server.ts';

/** In the daemon: fetches the server's reply to each call that waits in one session's host. */
export class TaskRelay {
  readonly #session: Session;
  readonly #server: Server;
  readonly #sync: () => Promise<void>;
  #seen = new Set<string>();

  constructor(session: Session, server: Server, sync: () => Promise<void>) {
    this.#session = session;
    this.#server = server;
    this.#sync = sync;
  }

  async relay(calls: TaskCall[]): Promise<void> {
    const fresh = calls.filter(({ id }) => !this.#seen.has(id));
    this.#seen = new Set(calls.map(({ id }) => id));
    if (fresh.length === 0) return;
    await this.#sync();
    // A reply may carry a message. Under the input lock, the server's `message.check` waits until the host has it.
    for (const call of fresh) await this.#session.withInputLock(() => this.#fetchReply(call));
  }

  async #fetchReply(call: TaskCall): Promise<void> {
    const params = { sessionId: this.#session.record.id, call: mapStrings(call, maskSecrets) };
    const reply = await this.#server.request('tasks.reply', params, CALL_WAIT_MS);
    await this.#session.request('taskReply', { id: call.id, reply });
  }
}
