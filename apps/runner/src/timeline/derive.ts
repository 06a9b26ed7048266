import { statSync } from 'node:fs';
import { fitEvent, type NewEvent } from '@farhand/protocol';
import type { Binding, Engine } from '../engines/engine.ts';
import type { SessionRecord } from '../host/contract.ts';
import { type JournalLine, readJournal } from '../host/journal.ts';
import { ifPresent } from '../state/files.ts';
import { type ConversationBatch, readConversation } from '../transcripts/read-conversation.ts';
import { maskSecrets } from '../transcripts/secrets.ts';
import type { Progress } from './progress.ts';
import { Receipts, stamped } from './receipts.ts';
import { transcriptNotices } from './transcript-notices.ts';

export interface Sources {
  record: SessionRecord;
  engine: Engine;
  files: { journal: string };
}

export interface Derived {
  events: NewEvent[];
  progress: Progress;
  /** There is more to read now. */
  more: boolean;
}

/** One bounded step from a session's journal and transcript to its next events. It writes nothing. */
export function deriveEvents(sources: Sources, from: Progress, now: number): Promise<Derived> {
  return new Step(sources, structuredClone(from)).run(now);
}

class Step {
  readonly #sources: Sources;
  readonly #progress: Progress;
  readonly #events: NewEvent[] = [];
  readonly #receipts: Receipts;

  constructor(sources: Sources, progress: Progress) {
    this.#sources = sources;
    this.#progress = progress;
    this.#receipts = new Receipts(sources.files.journal, progress, this.#events);
  }

  /**
   * The transcript is read first and used last, so every message that it could prove is known by then.
   * An entry that closes a transcript applies only after a read that began later has reached the end.
   */
  async run(now: number): Promise<Derived> {
    const { files, engine, record } = this.#sources;
    const progress = this.#progress;
    const journalBytes = (): number => ifPresent(() => statSync(files.journal).size) ?? 0;
    const bytesBefore = journalBytes();
    const { conversation } = progress;
    const locate = engine.record?.locate;
    const file = conversation && (locate ? locate(conversation.id, record) : conversation.file);
    const source = engine.record && file ? { ...conversation, file, format: engine.record.format } : undefined;
    const batch = source && (await readConversation(source, source.cursors));

    const lines = readJournal(files.journal, progress.journal);
    const closing = lines.find((line) => this.#closesTranscript(line));
    for (const line of closing ? lines.slice(0, lines.indexOf(closing)) : lines) this.#apply(line);

    let more = lines.length > 0;
    if (closing || readJournal(files.journal, progress.journal, 1).length === 0) {
      if (batch) this.#useTranscript(batch);
      if (batch?.more) more = true;
      else if (!closing) this.#receipts.expire(now);
      else if (closing.end <= bytesBefore) this.#apply(closing);
    }
    return { events: this.#events.map((event) => fitEvent(event)), progress, more: more && !progress.ended };
  }

  #closesTranscript({ entry }: JournalLine): boolean {
    const { engine, record } = this.#sources;
    const binding = entry.type === 'hook' ? engine.record?.readHook(entry, record).binding : undefined;
    return entry.type === 'exit' || (binding !== undefined && binding.file !== this.#progress.conversation?.file);
  }

  #apply({ entry, offset, end }: JournalLine): void {
    const { record, engine } = this.#sources;
    const progress = this.#progress;
    progress.journal = end;
    if (entry.type === 'spawned') progress.pid = entry.engine.pid;
    if (entry.type === 'typing') this.#receipts.began(entry.id, offset);
    if (entry.type === 'typed') this.#receipts.typed(entry, engine.record !== undefined);
    if (entry.type === 'launched') {
      const { cwd, conversationId, continuity } = record;
      const data = { engine: engine.name, pid: progress.pid ?? 0, cwd, conversationId, continuity };
      this.#events.push(stamped('session.started', entry.at, { type: 'session.started', data }));
      progress.started = true;
    }
    if (entry.type === 'hook') {
      const { binding, inTurn } = engine.record?.readHook(entry, record) ?? {};
      progress.inTurn = inTurn ?? progress.inTurn;
      if (binding && binding.file !== progress.conversation?.file) this.#bind(binding, entry.at, offset);
    }
    if (entry.type === 'exit') {
      const { reason, exitCode, idleSeconds } = entry;
      const detail = entry.detail && maskSecrets(entry.detail);
      const midTurn = engine.record && progress.inTurn === true;
      this.#receipts.sessionEnded(entry.at);
      const data = { reason, exitCode, detail, idleSeconds, midTurn };
      this.#events.push(stamped('session.ended', entry.at, { type: 'session.ended', data }));
      progress.ended = true;
    }
  }

  #bind({ conversationId: to, file, cause, hasHistory }: Binding, at: number, offset: number): void {
    const from = this.#progress.conversation?.id ?? this.#sources.record.conversationId;
    const changed = { type: 'conversation.changed', data: { from, to, cause } } as const;
    if (from !== to) this.#events.push(stamped(`journal:${offset}`, at, changed));
    this.#progress.conversation = { id: to, file, historyBefore: hasHistory ? new Date(at).toISOString() : undefined };
  }

  #useTranscript(batch: ConversationBatch): void {
    const { events, evidence, cursors, skipped, missing } = batch;
    const progress = this.#progress;
    if (!progress.conversation || missing) return;
    this.#events.push(...transcriptNotices(progress.conversation.id, batch));
    const proofs = new Map(evidence.map((proof) => [proof.key, proof]));
    for (const event of events) {
      this.#events.push(event);
      const proof = proofs.get(event.key);
      if (proof) this.#receipts.weigh(proof, event);
      if (event.type === 'turn.interrupted' || proof?.kind === 'blocked') progress.inTurn = false;
    }
    if (skipped > 0) progress.skippedLines = (progress.skippedLines ?? 0) + skipped;
    progress.conversation.cursors = cursors;
  }
}
