import type { TurnError } from '@farhand/protocol';
import { delayIn, innermostMessage, LONGEST_RATE_LIMIT_MS, retryTime } from '../api-errors.ts';

const API_ERROR = /^\[API Error: ([\s\S]*)\](?:\n.*)?$/;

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

/** `time` is when the error was recorded. */
export function readError(recorded: string, time: unknown): TurnError {
  const quoted = API_ERROR.exec(recorded)?.[1];
  if (quoted === undefined) return { kind: 'other', text: recorded };
  const delay = delayIn(recorded);
  const named = KINDS.find(([, pattern]) => pattern.test(recorded))?.[0] ?? 'other';
  const kind = named === 'rate_limit' && delay > LONGEST_RATE_LIMIT_MS ? 'usage_limit' : named;
  return { kind, text: innermostMessage(quoted), ...retryTime(time, delay) };
}
