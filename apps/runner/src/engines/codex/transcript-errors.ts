import { parseJson, type TurnError } from '@farhand/protocol';
import { asObject, asString, type Json } from '../../transcripts/json.ts';

const MINUTE_MS = 60_000;
/** In local time, with the seconds cut off. The date is left out if it is today's. */
const RESET = /try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)/i;
const KINDS: Record<string, TurnError['kind']> = {
  401: 'auth',
  402: 'billing',
  429: 'rate_limit',
  unauthorized: 'auth',
  rate_limit_exceeded: 'rate_limit',
};

/** Codex passes on the whole body of a refusal that it does not know. */
export function errorText({ message }: Json): string {
  const body = asObject(parseJson(asString(message)));
  return asString(asObject(body.error).message) || asString(body.detail) || asString(message);
}

/** The cause is a name, or a name that holds an HTTP status. */
function kindOf({ codex_error_info: cause }: Json, text: string): TurnError['kind'] {
  // An empty balance and a plan that lacks Codex have this name too, and no wait cures them.
  if (cause === 'usage_limit_exceeded') return /usage limit/i.test(text) ? 'usage_limit' : 'billing';
  const name = asString(cause) || String(asObject(Object.values(asObject(cause))[0]).http_status_code);
  return (Object.hasOwn(KINDS, name) && KINDS[name]) || 'other';
}

function resetNamedIn(text: string, at: number): number | undefined {
  const [, day, year, time] = RESET.exec(text) ?? [];
  const named = time && Date.parse(`${day ? `${day} ${year}` : new Date(at).toDateString()} ${time}`);
  return named ? named + MINUTE_MS : undefined;
}

/** `usedUpUntil` is when the quotas that are used up will all have been reset, as Codex last recorded them. */
export function readTurnError(error: Json, at: number, usedUpUntil = 0): TurnError {
  const text = errorText(error) || 'Codex gave no reason.';
  const kind = kindOf(error, text);
  const reset = kind === 'usage_limit' && (usedUpUntil > at ? usedUpUntil : resetNamedIn(text, at));
  return { kind, text, ...(reset && { retryAt: new Date(reset).toISOString() }) };
}
