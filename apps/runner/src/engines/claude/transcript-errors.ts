import type { TurnError } from '@farhand/protocol';
import { asCount, asObject, type Json, textOf } from '../../transcripts/json.ts';

const KINDS = new Map<unknown, TurnError['kind']>([
  ['authentication_failed', 'auth'],
  ['oauth_org_not_allowed', 'auth'],
  ['billing_error', 'billing'],
  ['rate_limit', 'rate_limit'],
]);
/** Version 1 gave a plan's limit and its reset only in these words. */
const OLD_LIMIT = /^(Claude AI usage limit reached)\|(\d{10})$/;
const LATEST_RESET_SECONDS = 10 ** 10;

function usageLimit(text: string, resetSeconds: number): TurnError {
  const isKnown = resetSeconds > 0 && resetSeconds < LATEST_RESET_SECONDS;
  return { kind: 'usage_limit', text, retryAt: isKnown ? new Date(resetSeconds * 1000).toISOString() : undefined };
}

/** Reads an entry that is marked `isApiErrorMessage`. Claude Code writes one only once it has stopped retrying. */
export function readApiError(entry: Json): TurnError {
  const text = textOf(asObject(entry.message).content);
  const [, words, reset] = OLD_LIMIT.exec(text) ?? [];
  if (words) return usageLimit(words, Number(reset));
  const quota = asObject(entry.quotaLimits);
  if (entry.apiError === 'usage_limit_reached' || quota.status === 'rejected')
    return usageLimit(text, asCount(quota.resetsAt));
  return { kind: KINDS.get(entry.error) ?? 'other', text };
}
