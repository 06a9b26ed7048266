import { parseJson, type TurnError } from '@farhand/protocol';
import { asObject, asString, asTime } from '../../transcripts/json.ts';

const API_ERROR = /^\[API Error: ([\s\S]*)\](?:\n.*)?$/;
const DELAY = /\b(?:reset after|retry after|retry in) ((?:[\d.]+(?:ms|[hms]))+)/i;
const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
/** Gemini itself takes a longer wait than this to mean that a quota is used up. */
const LONGEST_RATE_LIMIT_MS = 300_000;

/** The first that matches. A plain rate limit also says "quota" and "billing details". */
const KINDS: [TurnError['kind'], RegExp][] = [
  ['billing', /\bspend(?:ing)? cap\b|\bcredits\b|BILLING_DISABLED|\bbilling (?:account|to be enabled)/i],
  ['usage_limit', /quota will reset|daily quota|exhausted your capacity|limit: 0(?![\d.])/i],
  ['rate_limit', /RESOURCE_EXHAUSTED|"code":\s*429|To increase your limits|Possible quota limitations/],
  ['auth', /UNAUTHENTICATED|PERMISSION_DENIED|API_KEY_INVALID|API key (?:not valid|expired)|"code":\s*40[13]/],
];

export function isApiError(text: string): boolean {
  return text.startsWith('[API Error: ');
}

/** The API's answer is quoted as JSON, at times inside other JSON. */
function innermostMessage(text: string): string {
  const inner = asString(asObject(asObject(parseJson(text)).error).message);
  return inner ? innermostMessage(inner) : text;
}

function delayIn(text: string): number | undefined {
  const parts = [...(DELAY.exec(text)?.[1] ?? '').matchAll(/([\d.]+)(ms|[hms])/g)];
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0) || undefined;
}

/** `time` is when the error was recorded. */
export function readError(recorded: string, time: unknown): TurnError {
  const quoted = API_ERROR.exec(recorded)?.[1];
  if (quoted === undefined) return { kind: 'other', text: recorded };
  const delay = delayIn(recorded);
  const named = KINDS.find(([, pattern]) => pattern.test(recorded))?.[0] ?? 'other';
  const kind = named === 'rate_limit' && (delay ?? 0) > LONGEST_RATE_LIMIT_MS ? 'usage_limit' : named;
  const retryAt = delay && asTime(new Date(Date.parse(asString(time)) + delay).toJSON());
  return { kind, text: innermostMessage(quoted), ...(retryAt && { retryAt }) };
}
