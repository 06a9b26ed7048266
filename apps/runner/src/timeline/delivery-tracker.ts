import type { EventBody, NewEvent } from '@farhand/protocol';
import { holdsAnswer, maskAll, maskSecrets } from '@farhand/protocol';
import type { JournalEntry, OutgoingMessage } from '../host/contract.ts';
import { readJournal } from '../host/journal.ts';
import type { Evidence } from '../transcripts/format.ts';
import type { PendingMessage, Progress } from './progress.ts';

/** An engine records a prompt within a second, unless a person's own hooks are slow. */
export const EVIDENCE_DEADLINE_MS = 20_000;
/** Beyond these, the oldest message is unconfirmed for good. */
const MAX_AWAITED = 20;
/** An engine may round a time down, or the clock be stepped. */
const CLOCK_SLACK_MS = 2000;

/** How long after a prompt is submitted its answers can still be put beside it. */
const HOOK_LAG_MS = 5000;
const STRIPPED = 'A hook or an interruption took it out of the result of list_tasks.';
const READ_BY_SUBAGENT = 'It was listed for a subagent, so the conversation itself did not hear it.';

/** Every event that does not come from a transcript is made here, and so is masked. */
export function maskedEvent(key: string, at: number | string, body: EventBody): NewEvent {
  return { key, at: new Date(at).toISOString(), ...maskAll(body) };
}

/** Engines change tabs, line ends and trailing space. */
export function withoutWhitespace(text: string): string {
  return text.normalize().replace(/\s+/g, '');
}

/** Decides the outcome of each typed message, and adds the events that say so. */
export class DeliveryTracker {
  readonly #journal: string;
  readonly #progress: Progress;
  readonly #events: NewEvent[];

  constructor(journal: string, progress: Progress, events: NewEvent[]) {
    this.#journal = journal;
    this.#progress = progress;
    this.#events = events;
  }

  began({ id, at, command }: JournalEntry & { type: 'typing' }, offset: number): void {
    this.#progress.command = command ? { id, at } : undefined;
    if (this.#progress.echo) this.#progress.echo.to = Math.min(this.#progress.echo.to, at);
    this.#await({ id, offset }, at);
  }

  shown({ id, at, toolCallId, keyAt }: JournalEntry & { type: 'shown' }, offset: number): void {
    const awaited = { id, offset, typedAt: at, shown: { toolCallId } };
    this.#await(awaited, at);
    // A quick hook can block a prompt before Farhand's own has run for it.
    const { blocked } = this.#progress;
    if (toolCallId || !blocked || blocked.at < Math.max(keyAt, at - HOOK_LAG_MS)) return;
    this.#conclude(awaited, at, 'returned', blocked.reason);
  }

  typed({ id, at, refused }: JournalEntry & { type: 'typed' }, keepsRecord: boolean): void {
    const awaited = this.#progress.awaited.find((candidate) => candidate.id === id);
    if (!awaited) return;
    awaited.typedAt = at;
    if (refused) this.#conclude(awaited, at, 'returned', refused);
    else if (!keepsRecord || this.#message(awaited)?.unrecorded) this.#deliver(awaited, at);
  }

  /**
   * The id of the command that changed the conversation, unless a person has pressed a key since it was typed.
   * The change is its proof, since an engine may not record the command at all.
   */
  claimChange(at: number, keyAt: number): string | undefined {
    const { command, awaited } = this.#progress;
    this.#progress.command = undefined;
    if (!command || keyAt > command.at) return undefined;
    const unproven = awaited.find(({ id }) => id === command.id);
    if (unproven) {
      this.#deliver(unproven, at);
      this.#progress.echo = { from: command.at, to: at + CLOCK_SLACK_MS };
    }
    return command.id;
  }

  /** A command that opens a dialog is recorded only when that closes, if at all, so the dialog is its proof. */
  claimDialog(at: number, keyAt: number): void {
    const { command, awaited } = this.#progress;
    const unproven = awaited.find(({ id, typedAt }) => id === command?.id && typedAt !== undefined);
    if (!command || !unproven || keyAt > command.at) return;
    this.#deliver(unproven, at);
    this.#progress.echo = { from: command.at, to: Number.MAX_SAFE_INTEGER, offset: unproven.offset };
  }

  isEcho({ kind, at, text }: Evidence): boolean {
    const { echo } = this.#progress;
    if (!echo || kind !== 'command' || Date.parse(at) < echo.from) return false;
    this.#progress.echo = undefined;
    const { offset, to } = echo;
    return (
      Date.parse(at) <= to &&
      (offset === undefined || withoutWhitespace(this.#message({ offset })?.text ?? '') === withoutWhitespace(text))
    );
  }

  /** Settles the message that this evidence is about. The transcript's `event` becomes its one `user.message`. */
  matchEvidence(evidence: Evidence, event: NewEvent): void {
    const { awaited } = this.#progress;
    const reason = event.type === 'agent.error' ? event.data.text : undefined;
    this.#progress.blocked = evidence.kind === 'blocked' ? { at: Date.parse(evidence.at), reason } : undefined;
    const matches = awaited.filter((candidate) => this.#matches(candidate, evidence));
    // A retry has the same text, and may follow within the clock's slack.
    const wasBegun = (candidate: PendingMessage): boolean =>
      (this.#message(candidate)?.at ?? 0) <= Date.parse(evidence.at);
    const match = matches.findLast(wasBegun) ?? matches.at(-1);
    const message = match && this.#message(match);
    if (!match || !message) return;
    if (evidence.kind === 'blocked') {
      this.#conclude(match, evidence.at, 'returned', reason);
      return;
    }
    const pictures = event.type === 'user.message' && event.data.pictures;
    event.data = { text: maskSecrets(message.text), messageId: match.id, ...(pictures && { pictures }) };
    this.#conclude(match, evidence.at, 'delivered');
  }

  /** Answers in a tool's result have entered if the conversation's own record of that result still holds them. */
  matchToolResult({ at, data }: NewEvent & { type: 'tool.result' }): void {
    for (const awaited of this.#progress.awaited.filter(({ shown }) => shown && !data.imported)) {
      const message = this.#message(awaited);
      if (!message) continue;
      if (!data.agentId && holdsAnswer(data.output, message.text)) this.#deliver(awaited, Date.parse(at));
      else if (awaited.shown?.toolCallId === data.callId) {
        this.#conclude(awaited, at, 'returned', data.agentId ? READ_BY_SUBAGENT : STRIPPED);
      }
    }
  }

  /** Only once the transcript has been read to its end, as it stood at `now`. */
  expire(now: number): void {
    for (const awaited of this.#progress.awaited) {
      const deadline = (awaited.typedAt ?? Number.POSITIVE_INFINITY) + EVIDENCE_DEADLINE_MS;
      if (now < deadline) continue;
      const cause = `It was ${awaited.shown ? 'handed over' : 'typed'}, but the agent had not recorded it after ${EVIDENCE_DEADLINE_MS / 1000} s.`;
      this.#giveUp(awaited, deadline, `${cause} Look at the session before you send it again.`);
    }
  }

  sessionEnded(at: number): void {
    for (const awaited of this.#progress.awaited) {
      this.#giveUp(awaited, at, 'The session ended before there was any sign that the message had entered.');
    }
    this.#progress.awaited = [];
  }

  #await(awaited: PendingMessage, at: number): void {
    const all = this.#progress.awaited;
    const oldest = all.push(awaited) > MAX_AWAITED && all.shift();
    if (oldest)
      this.#giveUp(oldest, at, 'Too many messages followed it before there was any sign that it had entered.');
  }

  #matches(awaited: PendingMessage, evidence: Evidence): boolean {
    const message = this.#message(awaited);
    if (!message) return false;
    // A refusal may quote nothing, and only its time then tells it from that of the message before.
    const slackMs = evidence.kind === 'blocked' && !awaited.shown ? 0 : CLOCK_SLACK_MS;
    if (Date.parse(evidence.at) < message.at - slackMs) return false;
    // Answers that were added to a prompt are blocked along with it.
    if (awaited.shown && evidence.kind === 'blocked') return !awaited.unconfirmed && !awaited.shown.toolCallId;
    const [sent, seen] = [withoutWhitespace(message.typed ?? message.text), withoutWhitespace(evidence.text)];
    // A refusal may quote only the start of what it refused, or none of it.
    if (evidence.kind === 'blocked') return !awaited.unconfirmed && sent.startsWith(seen);
    // An engine may turn a message that is only paths into mentions of those files.
    return sent === seen || (seen.startsWith('@') && sent.replaceAll('@', '') === seen.replaceAll('@', ''));
  }

  /** Undefined if the journal has since been damaged there. Nothing can then prove that message. */
  #message({ offset }: Pick<PendingMessage, 'offset'>): (OutgoingMessage & { at: number }) | undefined {
    const entry = readJournal(this.#journal, offset, 1)[0]?.entry;
    return entry?.type === 'typing' || entry?.type === 'shown' ? entry : undefined;
  }

  #deliver(awaited: PendingMessage, at: number): void {
    const message = this.#message(awaited);
    if (!message) return;
    const data = { text: message.text, messageId: awaited.id };
    this.#events.push(maskedEvent(`message:${awaited.id}`, at, { type: 'user.message', data }));
    this.#conclude(awaited, at, 'delivered');
  }

  #giveUp(awaited: PendingMessage, at: number, reason: string): void {
    if (!awaited.unconfirmed) this.#state(awaited, at, 'unconfirmed', reason);
    awaited.unconfirmed = true;
  }

  #conclude(awaited: PendingMessage, at: number | string, state: 'delivered' | 'returned', reason?: string): void {
    this.#state(awaited, at, state, reason);
    if (state === 'returned') this.#progress.returnedId = awaited.id;
    this.#progress.awaited = this.#progress.awaited.filter((other) => other !== awaited);
  }

  #state(
    { id }: PendingMessage,
    at: number | string,
    state: 'delivered' | 'returned' | 'unconfirmed',
    reason?: string,
  ): void {
    this.#events.push(
      maskedEvent(`outcome:${id}:${state}`, at, { type: 'message.state', data: { id, state, reason } }),
    );
  }
}
