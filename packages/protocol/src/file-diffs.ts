// The session page imports this, so it must not import zod.
import type { FileDiff } from './events.ts';

function isDiff(value: unknown): value is FileDiff {
  const { path, oldText, newText } = Object(value);
  return typeof path === 'string' && typeof newText === 'string' && (oldText === null || typeof oldText === 'string');
}

/**
 * The `diffs` of a call's input or of its result. Any tool may have an argument of that name, and an event that was too
 * large has the list as text, so what is not all diffs gives none.
 */
export function diffsOf(holder: unknown): FileDiff[] {
  const { diffs } = Object(holder);
  return Array.isArray(diffs) && diffs.every(isDiff) ? diffs : [];
}

const linesOf = (text: string | null): string[] => (text ? text.replace(/\n$/, '').split('\n') : []);

function countShared(one: string[], other: string[]): number {
  const differs = one.findIndex((line, index) => line !== other[index]);
  return differs < 0 ? one.length : differs;
}

/** The path, then each line after its sign. All between the first change and the last counts as replaced. */
export function diffLines({ path, oldText, newText }: FileDiff): string[] {
  const [before, after] = [linesOf(oldText), linesOf(newText)];
  const start = countShared(before, after);
  const end = countShared(before.slice(start).reverse(), after.slice(start).reverse());
  return [
    `@ ${JSON.stringify(path)}${oldText === null ? ' (new)' : ''}`,
    ...before.slice(0, start).map((line) => `  ${line}`),
    ...before.slice(start, before.length - end).map((line) => `- ${line}`),
    ...after.slice(start, after.length - end).map((line) => `+ ${line}`),
    ...after.slice(after.length - end).map((line) => `  ${line}`),
  ];
}
