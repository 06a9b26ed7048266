import type { Quota } from '@farhand/protocol';
import { asCount, type Json } from '../transcripts/json.ts';

/** The year 9999. */
const LAST_SECOND = 253_402_300_799;

/** One limit of a plan, from an engine's figures. Empty if it gave no percentage. */
export function quotaOf(name: string, usedPercent: unknown, { resets_at }: Json): Quota[] {
  if (typeof usedPercent !== 'number') return [];
  const second = Math.min(asCount(resets_at), LAST_SECOND);
  return [{ name, usedPercent, ...(second > 0 && { resetsAt: new Date(second * 1000).toISOString() }) }];
}
