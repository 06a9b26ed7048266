import { appendFileSync, constants, copyFileSync } from 'node:fs';
import type { RecordEntry } from '../../acp-contract.ts';
import { JournalWriter } from '../../journal-writer.ts';
import { Budget } from './budget.ts';
import { ConversationText } from './conversation-text.ts';

const MIB = 1024 * 1024;

/** The host's record of the conversation, from which the daemon reads the timeline. */
export class ConversationRecord {
  readonly text: ConversationText = new ConversationText();
  changedAt: number = Date.now();
  readonly #path: string;
  readonly #onWrite: () => void;
  readonly #entries = new Budget('replies and tool calls', 20_000, 50);
  readonly #characters = new Budget('replies and tool results', 256 * MIB, MIB);
  #writer: JournalWriter<RecordEntry & { timestamp: string }> | undefined;
  #notBefore = 0;

  constructor(path: string, onWrite: () => void) {
    this.#path = path;
    this.#onWrite = onWrite;
  }

  /** Starts from an earlier session's record, if there is one. */
  copyFrom(earlier: string | undefined): void {
    if (!earlier) return;
    copyFileSync(earlier, this.#path, constants.COPYFILE_FICLONE);
    // A power cut may have left its last line unfinished.
    appendFileSync(this.#path, '\n');
    this.text.startFrom(this.#path);
  }

  /** All that it holds so far is history, and is dated before the time that this returns. */
  endHistory(): number {
    this.#notBefore = Date.now() + 1;
    return this.#notBefore;
  }

  add(entry: RecordEntry): void {
    if (!this.#writer) appendFileSync(this.#path, '', { mode: 0o600 });
    this.#writer ??= new JournalWriter(this.#path, this.#onWrite);
    this.changedAt = Math.max(Date.now(), this.#notBefore);
    this.#writer.note({ ...entry, timestamp: new Date(this.changedAt).toISOString() });
    this.text.add(entry);
  }

  /** For what the agent alone causes. It fails after adding the entry, if that was one too many. */
  addFromAgent(entry: RecordEntry): void {
    this.add(entry);
    this.#entries.spend();
    this.#characters.spend(JSON.stringify(entry).length);
  }

  async drained(): Promise<void> {
    await this.#writer?.drained();
  }
}
