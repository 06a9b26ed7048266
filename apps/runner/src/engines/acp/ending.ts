import type { TurnEnding, TurnError } from '@farhand/protocol';
import { AUTH_REQUIRED, type RecordEntry } from '../../host/acp-contract.ts';
import { asObject, asString } from '../../transcripts/json.ts';
import { delayIn, innermostMessage, LONGEST_RATE_LIMIT_MS, retryTime } from '../api-errors.ts';

export type EndEntry = RecordEntry & { type: 'end'; timestamp?: string };

/** ACP has a code only for a login. Agents pass on the status or the words of the model's API. The first that matches. */
const KINDS: [TurnError['kind'], number[], RegExp][] = [
  ['usage_limit', [], /usage.limit|quota will reset|daily quota|exhausted your capacity/i],
  ['rate_limit', [429], /rate.?limit|too many requests|RESOURCE_EXHAUSTED/i],
  ['billing', [402], /insufficient.(?:quota|credits?|balance)|credit balance|exceeded your current quota/i],
  ['auth', [AUTH_REQUIRED, 401, 403], /api.?key|unauthori[sz]ed|unauthenticated|authentication/i],
];

const STOPPED_SHORT = new Map([
  ['max_tokens', 'The reply reached the limit of tokens.'],
  ['max_turn_requests', 'The agent reached its limit of requests for one turn.'],
  ['refusal', 'The model refused to go on.'],
]);

function errorOf({ code, message, data }: NonNullable<EndEntry['error']>, { login, timestamp }: EndEntry): TurnError {
  // With no code the words are Farhand's own, and quote whatever the agent last printed.
  if (code === undefined) return { kind: 'other', text: message };
  const delay = Date.parse(asString(asObject(data).retryAt)) - Date.parse(asString(timestamp)) || delayIn(message);
  const named = KINDS.find(([, codes, words]) => codes.includes(code) || words.test(message))?.[0] ?? 'other';
  const kind = named === 'rate_limit' && delay > LONGEST_RATE_LIMIT_MS ? 'usage_limit' : named;
  const text = innermostMessage(message);
  return {
    kind,
    text: kind === 'auth' ? `${text.replace(/\.?$/, '.')} ${login}` : text,
    ...retryTime(timestamp, delay),
  };
}

export function endingOf(entry: EndEntry): TurnEnding {
  const { result, error, cancelled, takenBack } = entry;
  const stopReason = asString(result?.stopReason);
  // A request that is cut off often shows as an error.
  if (stopReason === 'cancelled' || (error && cancelled))
    return { outcome: 'interrupted', ...(takenBack && { takenBack }) };
  if (error) return { outcome: 'failed', error: errorOf(error, entry) };
  if (stopReason === 'end_turn') return { outcome: 'completed' };
  const text =
    STOPPED_SHORT.get(stopReason) ?? `The agent stopped for a reason that Farhand does not know: "${stopReason}".`;
  return { outcome: 'failed', error: { kind: 'other', text } };
}
