import { setTimeout as sleep } from 'node:timers/promises';
import type { InputBox } from '../../contract.ts';
import type { Screen } from './screen.ts';

/** A program on a busy machine can take seconds to draw a large paste. */
const DRAW_LIMIT_MS = 10_000;
const COMMAND_LIMIT_MS = 5000;
const SLOW_COMMAND_LIMIT_MS = 20_000;
/** A screen that lacks the box for this long is not merely half drawn. */
const ABSENT_LIMIT_MS = 1000;
const POLL_MS = 10;

type BoxState = 'absent' | 'empty' | 'filled';

export function boxText({ present }: InputBox, rows: { text: string }[]): string | undefined {
  const lines = rows.map(({ text }) => text.trimEnd());
  return new RegExp(present, 'u').exec(lines.join('\n').trimEnd())?.[1];
}

export function readBox(box: InputBox, rows: { text: string }[]): BoxState {
  const text = boxText(box, rows);
  if (text === undefined) return 'absent';
  return new RegExp(box.empty, 'u').test(text) ? 'empty' : 'filled';
}

/** Waits for the box to be in one of the `wanted` states, and returns the last that it saw. */
async function awaitBox(box: InputBox, screen: Screen, wanted: BoxState[], limitMs: number): Promise<BoxState> {
  const startedAt = performance.now();
  for (let presentAt = startedAt; ; await sleep(POLL_MS)) {
    // A box can be drawn before its program reads input, and bare letters would then act as keys.
    const state = screen.bracketedPaste ? readBox(box, screen.rows()) : 'absent';
    const now = performance.now();
    if (state !== 'absent') presentAt = now;
    if (wanted.includes(state) || now - presentAt > ABSENT_LIMIT_MS || now - startedAt > limitMs) return state;
  }
}

/** Why the next write must not happen. A paste needs the box, and Enter needs to see the text in it. */
export async function boxRefusal(box: InputBox, screen: Screen, isEnter: boolean): Promise<string | undefined> {
  const state = await awaitBox(box, screen, isEnter ? ['filled'] : ['empty', 'filled'], DRAW_LIMIT_MS);
  if (state === 'absent') return 'A dialog opened while the message was being typed. Answer it, then send it again.';
  if (isEnter && state === 'empty') return 'The text did not show in the input box. Look at the terminal first.';
  return undefined;
}

/** After Enter, a program keeps in its box a command that it does not know. */
export async function commandRefusal(box: InputBox, screen: Screen, isSlow = false): Promise<string | undefined> {
  const state = await awaitBox(box, screen, ['empty', 'absent'], isSlow ? SLOW_COMMAND_LIMIT_MS : COMMAND_LIMIT_MS);
  return state === 'filled' ? 'The agent did not take that command. Check its name.' : undefined;
}
