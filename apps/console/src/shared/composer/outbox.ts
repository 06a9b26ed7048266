import type { TimelineOwner } from '../../api/client.ts';
import { client } from '../../api/client.ts';
import { newId } from '../../lib/new-id.ts';
import type { UnsentStore } from '../drafts/unsent-store.ts';
import { storageName } from '../drafts/unsent-store.ts';
import type { OutgoingItem } from './outgoing.ts';
import { Outgoing, outgoingList } from './outgoing.ts';

type Message = OutgoingItem & { text: string };

/**
 * Holds messages until the server has them, and posts them one at a time, in order. A retry keeps its id, so the
 * server takes it once. Only a person retries, since a command that arrives late may do harm.
 */
export class Outbox extends Outgoing<Message> {
  readonly #owner: TimelineOwner;
  #posting = false;

  constructor(owner: TimelineOwner, saved: UnsentStore<Message[]>) {
    super(saved, () => 'The page that sent this has had no answer from the server.');
    this.#owner = owner;
  }

  /** With the `id` of an earlier message, this is a retry. */
  send(text: string, id: string = newId()): void {
    this.start({ id, text });
    void this.#post();
  }

  async #post(): Promise<void> {
    const next = this.get().find((message) => !message.problem);
    if (!next || this.#posting) return;
    this.#posting = true;
    const { kind, id } = this.#owner;
    try {
      await client.call(`POST /v1/${kind}/{id}/messages`, { id, body: { id: next.id, text: next.text } });
      this.remove(next.id);
    } catch (error) {
      // The messages behind it stop too, since they may depend on it.
      for (const { id, problem = (error as Error).message } of this.get()) this.finish(id, { problem });
    }
    this.#posting = false;
    await this.#post();
  }
}

export function outboxFor(owner: TimelineOwner): Outbox {
  return outgoingList<Message, Outbox>(`outbox:${storageName(owner)}`, (saved) => new Outbox(owner, saved));
}
