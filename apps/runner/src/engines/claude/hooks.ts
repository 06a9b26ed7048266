import { dirname } from 'node:path';
import { STATUS_FILE_HOOK } from '../../host/contract.ts';
import { asCount, asObject, asString, type Json } from '../../transcripts/json.ts';
import type { Binding, HookCall, HookMeaning } from '../engine.ts';
import { quotaOf } from '../quota.ts';
import { ProcessFile } from './process-file.ts';
import { STATUS_LINE_HOOK } from './status-line.ts';
import { transcriptPath } from './transcript-place.ts';
import { readingsOf } from './transcript-readings.ts';

/** The hooks whose calls are journaled. */
export const HOOKS: string[] = ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure'];
/** The `/clear` that opens a conversation is dated just before the change. */
const COMMAND_LEAD_MS = 1000;
const IN_TURN: Record<string, boolean> = { busy: true, idle: false, shell: false };
/** Stop is not here: a person's own Stop hook may still be running, and may make the agent go on. */
const IN_TURN_AFTER: Record<string, boolean> = { UserPromptSubmit: true, StopFailure: false };
const LIMIT_NAMES = { five_hour: '5 hours', seven_day: 'Week' };

function bindingFrom(status: ProcessFile, configDir: string): Binding | undefined {
  const { sessionId: conversationId, cwd, startedAt, sessionSince, promptedAt = 0 } = status;
  const file = cwd && transcriptPath(configDir, cwd, conversationId);
  if (!file) return undefined;
  const since = sessionSince === undefined ? startedAt : Math.max(startedAt ?? 0, sessionSince - COMMAND_LEAD_MS);
  // SessionStart comes before any prompt. If a prompt has come and no hook has, hooks were turned off on the way.
  const fallback = sessionSince === undefined || promptedAt <= sessionSince;
  return { conversationId, file, cause: 'unknown', hasHistory: true, since, enteredAt: sessionSince, fallback };
}

function isInTurn(
  { status = '', statusUpdatedAt, promptedAt = 0 }: ProcessFile,
  commandDialog: boolean,
): boolean | undefined {
  if (status === 'waiting') return commandDialog ? undefined : true;
  // A prompt is noted a moment before the status changes for it.
  return statusUpdatedAt !== undefined && statusUpdatedAt < promptedAt ? IN_TURN[status] || undefined : IN_TURN[status];
}

function readStatusLine({ model, rate_limits, context_size }: Json): HookMeaning {
  const quota = Object.entries(LIMIT_NAMES).flatMap(([key, name]) => {
    const limit = asObject(asObject(rate_limits)[key]);
    return quotaOf(name, limit.used_percentage, limit);
  });
  const readings = { ...readingsOf(asObject(model).id, undefined), quota: quota.length > 0 ? quota : undefined };
  return { readings, contextSize: asCount(context_size) || undefined };
}

export function readHook({ name, payload }: HookCall): HookMeaning {
  if (name === STATUS_LINE_HOOK) return readStatusLine(payload);
  if (name === STATUS_FILE_HOOK) {
    const status = ProcessFile.safeParse(payload).data;
    if (!status) return {};
    const commandDialog = status.status === 'waiting' && payload.waitingFor === 'dialog open';
    return {
      binding: bindingFrom(status, dirname(asString(payload.folder))),
      inTurn: isInTurn(status, commandDialog),
      commandDialog,
      cwd: status.cwd,
    };
  }
  if (!HOOKS.includes(name)) return {};
  const readings = readingsOf(payload.model, payload.permission_mode);
  const contextSize = asCount(asObject(payload.context_window).context_window_size) || undefined;
  if (name !== 'SessionStart') return { inTurn: IN_TURN_AFTER[name], readings, contextSize };
  const [conversationId, file, cause] = [payload.session_id, payload.transcript_path, payload.source].map(asString);
  if (!conversationId || !file) return {};
  const hasHistory = cause === 'resume' || cause === 'fork';
  return { binding: { conversationId, file, cause: cause || 'unknown', hasHistory }, readings };
}
