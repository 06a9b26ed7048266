import type { Usage } from '@farhand/protocol';
import type { ParsedEvent } from '../../transcripts/format.ts';
import { asCount, asId, asObject, isObject, type Json } from '../../transcripts/json.ts';

export interface UsageState {
  model: string;
  /** The file records each reply's own tokens, so its running totals add nothing. */
  perReply: boolean;
  total: Usage;
  /** The running total starts from a parent's, whose tokens are not this file's. */
  forked: boolean;
  /** Until the model has replied, a fork's total is only a repeat of its parent's. */
  replied: boolean;
}

/** Codex counts cached tokens inside its input figure. */
function tokensOf(value: unknown): Usage {
  const usage = asObject(value);
  const [cacheRead, cacheWrite] = [asCount(usage.cached_input_tokens), asCount(usage.cache_write_input_tokens)];
  const input = asCount(asCount(usage.input_tokens) - cacheRead - cacheWrite);
  return { input, output: asCount(usage.output_tokens), cacheRead, cacheWrite };
}

function usageEvent(tokens: Usage, replyId: string, model: string | undefined): ParsedEvent[] {
  if (!Object.values(tokens).some(Boolean)) return [];
  return [{ id: `usage:${replyId}`, event: { type: 'usage', data: { ...tokens, replyId, ...(model && { model }) } } }];
}

export function readReplyUsage(entry: Json, state: Partial<UsageState>): ParsedEvent[] {
  const { response_id, usage, model } = asObject(entry.payload);
  state.perReply = true;
  return usageEvent(tokensOf(usage), `${asId(response_id)}@${asCount(entry.ordinal)}`, asId(model) || state.model);
}

/** Older versions keep only a running total, and repeat it. What it has grown by is one reply's usage. */
export function readRunningTotal(entry: Json, state: Partial<UsageState>): ParsedEvent[] {
  const { total_token_usage, last_token_usage } = asObject(asObject(entry.payload).info);
  if (state.perReply || !isObject(total_token_usage)) return [];

  const [before, total] = [state.total ?? tokensOf({}), tokensOf(total_token_usage)];
  const grown = {
    input: total.input - before.input,
    output: total.output - before.output,
    cacheRead: total.cacheRead - before.cacheRead,
    cacheWrite: total.cacheWrite - before.cacheWrite,
  };
  const restarted = Object.values(grown).some((count) => count < 0) || (state.forked && !state.total);
  state.total = total;
  if (state.forked && !state.replied) return [];
  const replyId = `${asId(entry.timestamp)}+${total.output}`;
  return usageEvent(restarted ? tokensOf(last_token_usage) : grown, replyId, state.model);
}
