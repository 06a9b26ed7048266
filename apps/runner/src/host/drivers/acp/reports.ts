import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { ACP_HOOKS } from '../../acp-contract.ts';
import { READINGS_HOOK } from '../../contract.ts';
import type { JournalWriter } from '../../journal-writer.ts';
import { Budget } from './budget.ts';

const MAX_COMMANDS = 1000;
const MAX_TEXT_LENGTH = 250;

/** Journals what an agent says of itself, as against its conversation, whenever that changes. */
export class Reports {
  readonly #journal: JournalWriter;
  readonly #last = new Map<string, string>();
  readonly #characters = new Budget('status reports', 2 * 1024 * 1024, 2048);

  constructor(journal: JournalWriter) {
    this.#journal = journal;
  }

  /** False if the update is of another kind. */
  hear(update: SessionUpdate): boolean {
    if (update.sessionUpdate === 'usage_update') {
      // After a failed request, an agent may say that nothing is used.
      if (update.used > 0) this.note(READINGS_HOOK, { context: { used: update.used, size: update.size } });
      return true;
    }
    if (update.sessionUpdate !== 'available_commands_update') return false;
    const commands = update.availableCommands.slice(0, MAX_COMMANDS).map(({ name, description }) => ({
      name: name.slice(0, MAX_TEXT_LENGTH),
      description: description.slice(0, MAX_TEXT_LENGTH),
    }));
    this.note(ACP_HOOKS.commands, { commands });
    return true;
  }

  note(name: string, payload: Record<string, unknown>): void {
    const [key, text] = [Object.keys(payload).join(), JSON.stringify(payload)];
    if (this.#last.get(key) === text) return;
    this.#last.set(key, text);
    this.#characters.spend(text.length + MAX_TEXT_LENGTH);
    this.#journal.note({ type: 'hook', name, payload });
  }
}
