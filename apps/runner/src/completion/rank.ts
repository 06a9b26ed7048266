import { setImmediate as yieldTurn } from 'node:timers/promises';

/** Terminals share this thread, and wait for no more names than this. */
const NAMES_PER_TURN = 10_000;

/** Neither case nor accents count, however the file system composes them. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  return /[^ -~]/.test(lower) ? lower.normalize('NFD').replace(/\p{M}/gu, '') : lower;
}

/** How many runs `typed` breaks into when its characters are found in order from `start` on. */
function runsIn(path: string, typed: string, start: number): number | undefined {
  let runs = 0;
  for (let index = 0, next = start; index < typed.length; index++) {
    const at = path.indexOf(typed.charAt(index), next);
    if (at < 0) return undefined;
    if (index === 0 || at > next) runs++;
    next = at + 1;
  }
  return runs;
}

/** Lower is better: the start of the file's name, any part of it, any part of the path, then scattered letters. */
function gradeOf(path: string, typed: string): number | undefined {
  const scattered = runsIn(path, typed, 0);
  if (scattered === undefined) return undefined;
  const name = path.lastIndexOf('/') + 1;
  if (path.startsWith(typed, name) || (typed.includes('/') && path.startsWith(typed))) return 0;
  if (path.includes(typed, name)) return 1;
  if (path.includes(typed)) return 2;
  return 3 + (runsIn(path, typed, name) ?? typed.length + scattered);
}

/** The indexes of the best `limit` paths, best first and then shortest first. Both inputs are folded. */
export async function rankPaths(
  paths: string[],
  typed: string,
  limit: number,
  isAllowed: (index: number) => boolean = () => true,
): Promise<number[]> {
  const best: { index: number; cost: number }[] = [];
  for (let index = 0; index < paths.length; index++) {
    if (index > 0 && index % NAMES_PER_TURN === 0) await yieldTurn();
    const path = paths[index] as string;
    const grade = gradeOf(path, typed);
    if (grade === undefined) continue;
    const cost = grade + 1 - 1 / path.length;
    if (cost >= (best[limit - 1]?.cost ?? Number.POSITIVE_INFINITY) || !isAllowed(index)) continue;
    best.splice(best.findLastIndex((other) => other.cost <= cost) + 1, 0, { index, cost });
    if (best.length > limit) best.pop();
  }
  return best.map(({ index }) => index);
}
