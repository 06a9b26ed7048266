import type { Quota, Readings } from '@farhand/protocol';
import { asCount, asId, asObject, asObjects, isObject, type Json } from '../../transcripts/json.ts';
import { quotaOf } from '../quota.ts';

const [HOUR, DAY, WEEK] = [60, 24 * 60, 7 * 24 * 60];

function modeOf(settings: Json): string | undefined {
  if (asObject(settings.collaboration_mode).mode === 'plan') return 'plan';
  const { type, file_system } = asObject(settings.permission_profile);
  if (!type) return undefined;
  if (type !== 'managed' || asObject(file_system).type !== 'restricted') return 'danger-full-access';
  if (settings.approvals_reviewer && settings.approvals_reviewer !== 'user') return 'approve-for-me';
  const canWrite = asObjects(asObject(file_system).entries).some(({ access }) => access === 'write');
  return canWrite ? 'workspace-write' : 'read-only';
}

/** Codex records its settings at each change, and before each turn. */
export function readSettings(settings: Json): Readings {
  return { model: asId(settings.model) || undefined, mode: modeOf(settings) };
}

function windowName(minutes: number): string {
  if (minutes === WEEK) return 'Week';
  if (minutes === 0) return 'Plan';
  return minutes > 2 * DAY ? `${Math.round(minutes / DAY)} days` : `${Math.ceil(minutes / HOUR)} hours`;
}

/** Empty where the provider reports none, as for an API key. */
export function readQuota({ rate_limits }: Json): Quota[] {
  const { primary, secondary } = asObject(rate_limits);
  return [primary, secondary]
    .filter(isObject)
    .flatMap((limit) => quotaOf(windowName(asCount(limit.window_minutes)), limit.used_percent, limit));
}

export function readTokenCount(payload: Json): Readings {
  const { last_token_usage, model_context_window } = asObject(payload.info);
  const [used, size] = [asCount(asObject(last_token_usage).total_tokens), asCount(model_context_window)];
  const quota = readQuota(payload);
  return { context: size ? { used, size } : undefined, quota: quota.length > 0 ? quota : undefined };
}
