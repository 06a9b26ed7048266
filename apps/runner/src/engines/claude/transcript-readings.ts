import type { Readings } from '@farhand/protocol';
import type { TurnSigns } from '../../transcripts/format.ts';
import { asCount, asId, asObject, type Json } from '../../transcripts/json.ts';
import { ASK_FIRST_MODE, RECORDED_ASK_FIRST } from './modes.ts';

/** From a model's name and a mode as Claude Code records them. */
export function readingsOf(model: unknown, mode: unknown): Readings {
  return {
    model: asId(model) || undefined,
    mode: mode === RECORDED_ASK_FIRST ? ASK_FIRST_MODE : asId(mode) || undefined,
  };
}

/** What an entry of the main conversation says of the model, the mode and the context. */
export function readingSigns(entry: Json): Pick<TurnSigns, 'readings' | 'contextUsed'> {
  const { model, usage } = asObject(entry.message);
  if (entry.type === 'assistant' && model !== '<synthetic>') {
    const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = asObject(usage);
    const used = asCount(input_tokens) + asCount(cache_read_input_tokens) + asCount(cache_creation_input_tokens);
    return { readings: readingsOf(entry.requestedModel ?? model, undefined), contextUsed: used || undefined };
  }
  if (entry.permissionMode !== undefined) return { readings: readingsOf(undefined, entry.permissionMode) };
  return { contextUsed: asCount(asObject(entry.compactMetadata).postTokens) || undefined };
}
