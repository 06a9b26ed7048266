import { basename } from 'node:path';
import { fitEvent, type NewEvent } from '@farhand/protocol';
import type { Binding, Engine } from '../engines/engine.ts';
import { type JournalEntry, READINGS_HOOK, type SessionRecord } from '../host/contract.ts';
import { type JournalLine, journalSize, readJournal } from '../host/journal.ts';
import { elapsed } from '../os/elapsed.ts';
import type { Evidence } from '../transcripts/format.ts';
import { type ConversationBatch, readConversation } from '../transcripts/read-conversation.ts';
import { DeliveryTracker, maskedEvent } from './delivery-tracker.ts';
import { eventOfEntry } from './journal-events.ts';
import { isOwnCommand, noteSteering, STEERING_HOOK } from './own-command.ts';
import type { Progress } from './progress.ts';
import { questionEvents } from './questions.ts';
import { forgetContext, noteContext, noteReadings } from './readings.ts';
import { launchNotices, transcriptNotices } from './transcript-notices.ts';
import { RECORD_LAG_MS, TurnTracker } from './turn-tracker.ts';

type HookEntry = JournalEntry & { type: 'hook' };
type ExitEntry = JournalEntry & { type: 'exit' };

interface Sources {
  record: SessionRecord;
  engine: Engine;
  files: { journal: string };
  /** How it is known to have ended. This outranks the journal, which may be damaged or have had no room for it. */
  knownExit?: ExitEntry;
}

export interface Derived {
  events: NewEvent[];
  progress: Progress;
  /** There is more to read now. */
  more: boolean;
}

/** One bounded step from a session's journal and transcript to its next events. It writes nothing. */
export async function deriveEvents(sources: Sources, from: Progress, now: number): Promise<Derived> {
  const derived = await new Step(sources, structuredClone(from), now).run();
  return isAheadOfRecord(sources, derived, now) ? { events: [], progress: from, more: false } : derived;
}

/** A hook can ask for an approval before the prompt that led to it is on disk. The step is then taken again later. */
function isAheadOfRecord({ engine }: Sources, { events, progress }: Derived, now: number): boolean {
  if (!engine.record?.format.signs || progress.turn || progress.ended) return false;
  if (events.some(({ type }) => type === 'turn.started')) return false;
  return events.some(({ type, at }) => type === 'ask.raised' && elapsed(now, Date.parse(at)) < RECORD_LAG_MS);
}

class Step {
  readonly #sources: Sources;
  readonly #progress: Progress;
  readonly #events: NewEvent[] = [];
  readonly #deliveries: DeliveryTracker;
  readonly #turns: TurnTracker;
  readonly #now: number;

  constructor(sources: Sources, progress: Progress, now: number) {
    this.#sources = sources;
    this.#progress = progress;
    this.#deliveries = new DeliveryTracker(sources.files.journal, progress, this.#events);
    this.#turns = new TurnTracker(sources.record.id, progress, this.#events);
    this.#now = now;
  }

  /**
   * The transcript is read first and used last, so every message that it could prove is known by then.
   * An entry that closes a transcript applies only after a read that began later has reached the end.
   */
  async run(): Promise<Derived> {
    const { files, record, knownExit } = this.#sources;
    const progress = this.#progress;
    const bytesBefore = journalSize(files.journal) ?? 0;
    // Without the record, the journal's entries cannot be interpreted.
    const unread = (limit?: number): JournalLine[] =>
      record.damaged ? [] : readJournal(files.journal, progress.journal, limit);
    const batch = await this.#readTranscript();

    const lines = unread();
    const closing = this.#applyUntilClosing(lines);

    let more = lines.length > 0;
    if (closing || unread(1).length === 0) {
      if (batch) this.#useTranscript(batch);
      if (batch?.more) more = true;
      else if (knownExit && lines.length === 0) this.#end(knownExit);
      else if (!closing) {
        this.#deliveries.expire(this.#now);
        this.#turns.endIfIdle(this.#now);
      } else if (closing.end <= bytesBefore) this.#apply(closing);
    }
    return { events: this.#events.map((event) => fitEvent(event)), progress, more: more && !progress.ended };
  }

  #readTranscript(): Promise<ConversationBatch> | undefined {
    const { engine, record } = this.#sources;
    const { conversation } = this.#progress;
    if (!conversation || !engine.record) return undefined;
    const { id, historyBefore, cursors, isLaunchedFork } = conversation;
    const file = engine.record.locate?.(id, record, conversation.file) ?? conversation.file;
    const source = { file, historyBefore, format: engine.record.format };
    return readConversation(source, cursors, isLaunchedFork ? record.forkOf : undefined);
  }

  /** Returns the first entry that closes the transcript, unapplied. */
  #applyUntilClosing(lines: JournalLine[]): JournalLine | undefined {
    for (const line of lines) {
      const { entry } = line;
      if (entry.type === 'exit' || (entry.type === 'hook' && this.#switchIn(entry))) return line;
      this.#apply(line);
    }
    return undefined;
  }

  /** The binding, if this call moves the session to another file. One that has moved to another folder is the same file. */
  #switchIn(call: HookEntry): Binding | undefined {
    const { engine, record } = this.#sources;
    const { conversation, firmlyBound, firmlyBoundAt = 0, command } = this.#progress;
    const binding = engine.record?.readHook(call, record).binding;
    if (!binding || (conversation && basename(binding.file) === basename(conversation.file))) return undefined;
    if (binding.onlyFirst && conversation) return undefined;
    // After a hook has named the next conversation, an engine may go on reporting the one that it is leaving.
    if (binding.enteredAt !== undefined && binding.enteredAt < firmlyBoundAt) return undefined;
    if (!binding.fallback) return binding;
    // While it starts, an engine may name a conversation that it is about to leave for the one it was given.
    const isTemporary = binding.conversationId !== record.conversationId && !call.keyAt && !command && !conversation;
    return firmlyBound || isTemporary ? undefined : binding;
  }

  #apply({ entry, offset, end }: JournalLine): void {
    const { record, engine } = this.#sources;
    const progress = this.#progress;
    progress.journal = end;
    if (entry.type === 'unreadable') return;
    const told = eventOfEntry(entry, record);
    if (told) this.#events.push(maskedEvent(`journal:${offset}`, entry.at, told));
    if (entry.type === 'spawned') progress.pid = entry.engine.pid;
    if (entry.type === 'typing') {
      this.#deliveries.began(entry, offset);
      if (progress.ownCommand) progress.ownCommand.to = Math.min(progress.ownCommand.to, entry.at);
    }
    if (entry.type === 'shown') this.#deliveries.shown(entry, offset);
    if (entry.type === 'typed') this.#deliveries.typed(entry, engine.record !== undefined);
    if (entry.type === 'launched') {
      const launched = { ...record, ...entry };
      const { cwd, conversationId, continuity } = launched;
      progress.launchedIn = entry.conversationId ?? undefined;
      const data = { engine: engine.name, pid: progress.pid ?? 0, cwd, conversationId, continuity };
      this.#events.push(maskedEvent('session.started', entry.at, { type: 'session.started', data }));
      this.#events.push(...launchNotices(launched, entry.at));
    }
    if (entry.type === 'hook' && entry.name === STEERING_HOOK) noteSteering(progress, entry.payload, entry.at);
    else if (entry.type === 'hook' && entry.name === READINGS_HOOK)
      noteReadings(progress, entry.payload, entry.at, this.#now);
    else if (entry.type === 'hook') {
      const { binding, inTurn, commandDialog, readings, contextSize, cwd } =
        engine.record?.readHook(entry, record) ?? {};
      if (inTurn !== undefined) Object.assign(progress, { inTurn, inTurnAt: entry.at });
      if (commandDialog) this.#deliveries.claimDialog(entry.at, entry.keyAt ?? 0);
      const move = this.#switchIn(entry);
      if (move) this.#bind(move, entry, offset);
      if (cwd) this.#noteFolder(cwd, entry.at, offset);
      noteReadings(progress, readings, entry.at, this.#now);
      noteContext(progress, { size: contextSize }, entry.at, this.#now);
      if (binding && !binding.fallback && binding.since === undefined)
        Object.assign(progress, { firmlyBound: true, firmlyBoundAt: entry.at });
    }
    if (entry.type === 'exit') this.#end(this.#sources.knownExit ?? entry);
  }

  #noteFolder(cwd: string, at: number, offset: number): void {
    if (cwd.normalize() === (this.#progress.cwd ?? this.#sources.record.cwd).normalize()) return;
    this.#progress.cwd = cwd;
    this.#events.push(maskedEvent(`folder:${offset}`, at, { type: 'folder.changed', data: { cwd } }));
  }

  #end({ at, reason, exitCode, detail, idleSeconds }: ExitEntry): void {
    this.#turns.sessionEnded(at);
    const midTurn =
      this.#sources.engine.record && (this.#progress.inTurn === true || this.#progress.turn !== undefined);
    this.#deliveries.sessionEnded(at);
    const data = { reason, exitCode, detail, idleSeconds, midTurn };
    this.#events.push(maskedEvent('session.ended', at, { type: 'session.ended', data }));
    this.#progress.ended = true;
  }

  #bind(
    { conversationId: to, file, cause, hasHistory, since }: Binding,
    { at, keyAt = 0 }: HookEntry,
    offset: number,
  ): void {
    const from = this.#progress.conversation?.id ?? this.#progress.launchedIn ?? this.#sources.record.conversationId;
    if (from !== to) {
      this.#turns.leave();
      if (from !== null) forgetContext(this.#progress, at, this.#now);
      const messageId = from === null ? undefined : this.#deliveries.claimChange(at, keyAt);
      if (from !== null && !messageId) this.#progress.changedByHandAt = at;
      const data = { from, to, cause, ...(messageId && { messageId }) };
      this.#events.push(maskedEvent(`journal:${offset}`, at, { type: 'conversation.changed', data }));
    }
    this.#progress.conversation = {
      id: to,
      file,
      isLaunchedFork: (!this.#progress.conversation && this.#sources.record.continuity === 'forked') || undefined,
      historyBefore: hasHistory ? new Date(since ?? at).toISOString() : undefined,
    };
  }

  #useTranscript(batch: ConversationBatch): void {
    const { events, evidence, signs, cursors, missing } = batch;
    const progress = this.#progress;
    if (!progress.conversation || missing) return;
    // An engine that restarts, as after folder trust, begins its file again before anything is in it.
    const hadEvents = Object.values(progress.conversation.cursors ?? {}).some(({ at }) => at);
    this.#events.push(
      ...transcriptNotices(progress.conversation.id, { ...batch, replaced: batch.replaced && hadEvents }),
    );
    if (batch.replaced) this.#turns.rewind();
    const proofs = new Map(evidence.map((proof) => [proof.key, proof]));
    let next = 0;
    const addUpTo = (end: number): void => {
      for (const event of events.slice(next, end)) this.#add(event, proofs.get(event.key));
      next = end;
    };
    for (const placed of signs) {
      addUpTo(placed.from);
      this.#turns.follow(placed, () => addUpTo(placed.to));
      this.#events.push(...questionEvents(this.#sources.record.id, placed));
      if (placed.ends) this.#noteStop(Date.parse(placed.at));
      noteReadings(progress, placed.readings, Date.parse(placed.at), this.#now);
      noteContext(progress, { used: placed.contextUsed }, Date.parse(placed.at), this.#now);
    }
    addUpTo(events.length);
    progress.conversation.cursors = cursors;
  }

  #add(event: NewEvent, proof: Evidence | undefined): void {
    const progress = this.#progress;
    if (isOwnCommand(progress, event, proof) || (proof && this.#deliveries.isEcho(proof))) return;
    this.#events.push(event);
    this.#turns.note(event, proof?.kind === 'prompt');
    if (proof) this.#deliveries.matchEvidence(proof, event);
    if (event.type === 'tool.result') this.#deliveries.matchToolResult(event);
    // A prompt that is blocked while a turn runs leaves that turn running.
    if (event.type === 'turn.interrupted' || (proof?.kind === 'blocked' && !progress.turn))
      this.#noteStop(Date.parse(event.at));
  }

  #noteStop(at: number): void {
    if (at >= (this.#progress.inTurnAt ?? 0)) this.#progress.inTurn = false;
  }
}
