import { maskSecrets, type NewEvent, storable, type TurnEnding } from '@farhand/protocol';
import { elapsed } from '../os/elapsed.ts';
import type { PlacedSigns } from '../transcripts/entries.ts';
import { maskedEvent } from './delivery-tracker.ts';
import { derivedId } from './derived-id.ts';
import type { Progress } from './progress.ts';

/** An engine can say that it is idle this long before the end of its turn is on disk. */
export const RECORD_LAG_MS = 1500;
const ERROR_CHARACTERS = 2000;
const NO_REPLY: TurnEnding = {
  outcome: 'failed',
  error: { kind: 'other', text: 'The agent stopped without a reply.' },
};

/** An ending travels in the cursors too, so it leaves the machine as an event does. */
function safeToUpload({ error, ...ending }: TurnEnding): TurnEnding {
  return {
    ...ending,
    error: error && { ...error, text: storable(maskSecrets(error.text).trim().slice(0, ERROR_CHARACTERS)) },
  };
}

/** Decides where each turn begins and how it ends, and adds the events that say so. */
export class TurnTracker {
  readonly #sessionId: string;
  readonly #progress: Progress;
  readonly #events: NewEvent[];

  constructor(sessionId: string, progress: Progress, events: NewEvent[]) {
    this.#sessionId = sessionId;
    this.#progress = progress;
    this.#events = events;
  }

  /** `addEvents` adds the entry's own events, which belong inside its turn. */
  follow({ leaves, starts, works, wouldEnd, ends, key, at: time }: PlacedSigns, addEvents: () => void): void {
    const [progress, at] = [this.#progress, Date.parse(time)];
    if (!(leaves || starts || works || wouldEnd || ends) || at <= (progress.followedUntil ?? -1)) {
      addEvents();
      return;
    }
    if (leaves || starts) this.leave();
    const start = !progress.turn && (starts || works) ? this.#start(key, at) : undefined;
    const first = this.#events.length;
    addEvents();
    const prompt = this.#events.slice(first).find((event) => event.type === 'user.message');
    if (start && prompt?.data.messageId) start.data.messageId = prompt.data.messageId;
    progress.signAt = at;
    if (progress.turn && wouldEnd) progress.turn.wouldEnd = safeToUpload(wouldEnd);
    if (ends) this.#end(ends);
  }

  /** Takes each event of the transcript, so that an empty reply does not pass for a completed turn. */
  note({ type }: NewEvent, isPrompt: boolean): void {
    const { turn } = this.#progress;
    if (turn && isPrompt) turn.isUnanswered ??= true;
    if (turn && (type === 'assistant.message' || type === 'tool.call')) turn.isUnanswered = false;
  }

  /** The transcript is being read again from its top. */
  rewind(): void {
    this.#progress.followedUntil = this.#progress.signAt;
  }

  /** The engine has gone on to something else, so its record says no more of the open turn. */
  leave(): void {
    this.#end(this.#progress.turn?.wouldEnd ?? NO_REPLY);
  }

  /** Ends a turn whose end the engine does not record. Only once the transcript has been read to its end, as of `now`. */
  endIfIdle(now: number): void {
    const { inTurnAt = 0, signAt = 0 } = this.#progress;
    if (isStopping(this.#progress) && elapsed(now, Math.max(inTurnAt, signAt)) >= RECORD_LAG_MS) this.leave();
  }

  /** A turn that the session's end cuts short stays open. The server ends it, as it must for a session that is lost. */
  sessionEnded(at: number): void {
    const { outcome, takenBack } = this.#progress.turn?.wouldEnd ?? {};
    if (isStopping(this.#progress) && (outcome === 'completed' || takenBack)) this.leave();
    // As a daemon that was running would have done before the end.
    else this.endIfIdle(at);
    this.#compareLater(at);
  }

  #start(key: string, at: number): NewEvent & { type: 'turn.started' } {
    const turnId = derivedId(this.#sessionId, key);
    const event = {
      key: `turn:${turnId}:started`,
      at: new Date(at).toISOString(),
      type: 'turn.started',
      data: { turnId },
    } as const;
    for (const earlier of this.#progress.uncompared ?? []) earlier.nextStart ??= at;
    this.#progress.turn = { id: turnId, startedAt: at };
    this.#events.push(event);
    return event;
  }

  #end(ending: TurnEnding): void {
    const { turn, signAt = 0 } = this.#progress;
    if (!turn) return;
    const isEmpty = ending.outcome === 'completed' && turn.isUnanswered;
    const data = { turnId: turn.id, ...safeToUpload(isEmpty ? NO_REPLY : ending) };
    this.#events.push(maskedEvent(`turn:${turn.id}:ended`, signAt, { type: 'turn.ended', data }));
    this.#compareLater(signAt);
    this.#progress.turn = undefined;
  }

  #compareLater(endedAt: number): void {
    const { turn, uncompared = [], turnEndedAt: previousEnd } = this.#progress;
    if (!turn) return;
    this.#progress.uncompared = [...uncompared, { id: turn.id, startedAt: turn.startedAt, endedAt, previousEnd }];
    this.#progress.turnEndedAt = endedAt;
  }
}

/** The engine has said that it is idle since the open turn began. */
function isStopping({ turn, inTurn, inTurnAt = 0 }: Progress): boolean {
  return turn !== undefined && inTurn === false && inTurnAt >= turn.startedAt;
}
