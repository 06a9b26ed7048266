import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../../support/wait.ts';

/** From key to key, over and over: about 75 words a minute. */
const GAPS_MS = [140, 190, 110, 170, 250, 130, 90, 210, 150];
const READING_MS = 1500;

/** When each key was pressed, and each screen that showed, on one clock. */
export type Recording = { keys: number[]; screens: { at: number; rows: string[] }[] };

/** A terminal at which a person sits. `take` gives what has been recorded, and `clear` forgets it. */
export type Seat = {
  press(key: string): unknown;
  take(): Promise<Recording>;
  clear(): unknown;
  close(): unknown;
};

/** What follows the last prompt on a screen. */
const inputOf = (rows: string[], prompt: string) =>
  rows
    .findLast((row) => row.startsWith(prompt))
    ?.slice(prompt.length + 1)
    .replaceAll('\u00a0', ' ');

export async function waitForPrompt(seat: Seat, prompt: string): Promise<void> {
  await until(`the prompt ${prompt}`, async () =>
    (await seat.take()).screens.some(({ rows }) => inputOf(rows, prompt) !== undefined),
  );
  await sleep(READING_MS);
}

/** Types a line and Enter. Gives the milliseconds until each character showed, but for spaces, which cannot be seen. */
export async function typeLine(seat: Seat, prompt: string, line: string): Promise<number[]> {
  await seat.clear();
  for (const [index, key] of [...line].entries())
    await Promise.all([seat.press(key), sleep(GAPS_MS[index % GAPS_MS.length])]);
  const shownAt = ({ screens }: Recording, text: string) =>
    screens.find(({ rows }) => inputOf(rows, prompt)?.startsWith(text))?.at;
  await until(`"${line}" to show`, async () => shownAt(await seat.take(), line) !== undefined);
  const recording = await seat.take();
  await seat.press('\r');
  await sleep(READING_MS);
  return [...line].flatMap((key, index) =>
    key === ' ' ? [] : (shownAt(recording, line.slice(0, index + 1)) as number) - recording.keys[index],
  );
}
