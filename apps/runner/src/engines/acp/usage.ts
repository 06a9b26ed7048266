import type { ParsedEvent } from '../../transcripts/format.ts';
import { asCount, asObject, asObjects, asString } from '../../transcripts/json.ts';
import type { EndEntry } from './ending.ts';

/** Agents differ on whether input includes the cached tokens, and output the thinking. Their total tells which. */
export function usageOf({ id, result, model: chosen, counted }: EndEntry): ParsedEvent[] {
  if (counted) return [];
  const count = (field: string): number => asCount(asObject(result?.usage)[field]);
  const [given, said, thought] = [count('inputTokens'), count('outputTokens'), count('thoughtTokens')];
  const [cacheRead, cacheWrite] = [count('cachedReadTokens'), count('cachedWriteTokens')];
  const [cached, rest] = [cacheRead + cacheWrite, count('totalTokens') - given - said];
  const includesCached = given >= cached && (rest === 0 || rest === thought);
  const input = includesCached ? given - cached : given;
  const output = rest === thought + (includesCached ? 0 : cached) ? said + thought : said;
  if (input + output + cached === 0) return [];
  // An agent that picks a model by itself may say here which it took.
  const model = asString(asObjects(asObject(asObject(result?._meta).quota).model_usage)[0]?.model) || chosen;
  const data = { input, output, cacheRead, cacheWrite, replyId: id, ...(model && { model }) };
  return [{ event: { type: 'usage', data } }];
}
