import type { CursorLine } from './cursor-line.ts';
import { BACKSPACE, splitKeys, UNKNOWN } from './keys.ts';
import { type Cell, layOut } from './lay-out.ts';
import { RoundTrip } from './round-trip.ts';

/** One would not do: a password may start with the character that masks it. */
const DIFFERENT_ECHOES = 2;
const MAX_KEYS = 256;
const KEY_KEPT_MS = 30_000;
/** A prediction waits this long for its echo, on top of two round trips. */
const PATIENCE_MS = 500;
/** Echoes that a stall held up make the round trip look far longer than it is. */
const LONGEST_WAIT_MS = 5000;

type Key = { text: string; at: number };

/** Cells to draw side by side on the cursor's row, from `column` on, until the time `expiresAt`. */
export type Prediction = { column: number; cells: Cell[]; expiresAt: number };

/** An unbroken series of changes to the line, each of which is what the next keys would make. */
type Streak = {
  /** The last key that was echoed. While the same text was typed more than once, there are several that it may be. */
  lastKeys: Key[];
  /** The characters that were echoed onto a cell that did not already hold them. */
  proof: Set<string>;
  /** The length of the text before the streak. It may be a prompt, which Backspace does not erase. */
  start: number;
  /** The last echo pushed the text after the cursor along, as it does not a placeholder or a border. */
  movesRest: boolean;
  isTrusted: boolean;
};

/**
 * Says what the keys that are on their way will do to the cursor's line. It goes by the line's text and not by its
 * row, since a program may move its input box, and a password prompt may take the row of an earlier echo.
 */
export class Predictor {
  readonly #roundTrip = new RoundTrip();
  /** Oldest first. Those that were never echoed stay a while, so that a late echo is not taken for a newer key's. */
  #keys: Key[] = [];
  #line: CursorLine | undefined;
  #streak: Streak | undefined;

  typed(input: string, now: number): void {
    this.#remember(splitKeys(input).slice(-MAX_KEYS), now);
  }

  /** Takes the line after each output, or undefined while there is none to predict on. */
  saw(line: CursorLine | undefined, now: number): void {
    const old = this.#line;
    this.#line = line;
    // What was typed before there was a line went to another program, or nowhere.
    if (line && !old) this.#remember([UNKNOWN], now);
    if (!line || !old) this.#streak = undefined;
    else if (line.before !== old.before) this.#follow(old, line, now);
  }

  predict(now: number): Prediction | undefined {
    const streak = this.#streak;
    if (!this.#line || !streak?.isTrusted || !this.#roundTrip.isSlow) return undefined;
    const waiting = this.#keysAfter(streak.lastKeys[0] as Key);
    if (!waiting[0]) return undefined;
    const expiresAt = waiting[0].at + Math.min(2 * this.#roundTrip.ms + PATIENCE_MS, LONGEST_WAIT_MS);
    if (now >= expiresAt) return undefined;
    const keys = waiting.map(({ text }) => text);
    const layout = layOut(this.#line, keys, streak);
    return layout && { ...layout, expiresAt };
  }

  #remember(texts: string[], now: number): void {
    const kept = this.#keys.filter(({ at }) => now - at < KEY_KEPT_MS);
    this.#keys = [...kept, ...texts.map((text) => ({ text, at: now }))].slice(-MAX_KEYS);
    if (this.#streak?.lastKeys.some((key) => !this.#keys.includes(key))) this.#streak = undefined;
  }

  #keysAfter(key: Key): Key[] {
    return this.#keys.slice(this.#keys.indexOf(key) + 1);
  }

  #follow(old: CursorLine, line: CursorLine, now: number): void {
    const echoedFrom = (starts: number[]): Key[] => [
      ...new Set(starts.flatMap((start) => lastEchoed(this.#keys.slice(start), old.before, line.before) ?? [])),
    ];
    let streak = this.#streak;
    let lastKeys = echoedFrom(streak?.lastKeys.map((key) => this.#keys.indexOf(key) + 1) ?? []);
    if (!streak || lastKeys.length === 0) {
      lastKeys = echoedFrom([...this.#keys.keys()]);
      streak = { lastKeys, proof: new Set(), start: old.before.length, movesRest: false, isTrusted: false };
    }
    const [last, ...others] = lastKeys;
    this.#streak = last && streak;
    if (!last) return;

    streak.lastKeys = lastKeys;
    streak.movesRest = line.after === old.after;
    // A cursor that only moves over text, as in vim's normal mode, proves nothing.
    const added = line.before.slice(old.before.length);
    if (!old.after.startsWith(added)) for (const character of added.replace(/\s/g, '')) streak.proof.add(character);
    if (others.length > 0) return;

    this.#roundTrip.add(now - last.at);
    if (streak.proof.size < DIFFERENT_ECHOES) return;
    this.#keys = this.#keys.slice(this.#keys.indexOf(last));
    // A line that has had its Enter may have been a password, whatever is echoed later.
    streak.isTrusted ||= this.#keys.every(({ text }) => text !== UNKNOWN);
  }
}

/** The key with which the first few of `keys` have turned one text into the other, if they do. */
function lastEchoed(keys: Key[], from: string, to: string): Key | undefined {
  let text = from;
  for (const key of keys) {
    if (key.text === UNKNOWN) break;
    text = key.text === BACKSPACE ? text.replace(/.$/u, '') : text + key.text;
    if (text === to) return key;
  }
  return undefined;
}
