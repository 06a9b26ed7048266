// The words in which models' APIs refuse a request.
import { parseJson } from '@farhand/protocol';
import { asObject, asString, asTime } from '../transcripts/json.ts';

const DELAY = /\b(?:reset after|retry after|retry in|try again in) ((?:[\d.]+(?:ms|[hms]))+)/i;
const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
/** A longer wait than this means that a quota is used up. */
export const LONGEST_RATE_LIMIT_MS = 300_000;

/** The API's answer is quoted as JSON, at times inside other JSON. */
export function innermostMessage(text: string): string {
  const inner = asString(asObject(asObject(parseJson(text)).error).message);
  return inner ? innermostMessage(inner) : text;
}

/** In milliseconds. Zero if the text names no wait. */
export function delayIn(text: string): number {
  const parts = [...(DELAY.exec(text)?.[1] ?? '').matchAll(/([\d.]+)(ms|[hms])/g)];
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0) || 0;
}

/** `time` is when the error was recorded. */
export function retryTime(time: unknown, delay: number): { retryAt?: string } {
  const retryAt = delay > 0 && asTime(new Date(Date.parse(asString(time)) + delay).toJSON());
  return retryAt ? { retryAt } : {};
}
