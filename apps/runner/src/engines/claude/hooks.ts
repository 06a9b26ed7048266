import { dirname } from 'node:path';
import { STATUS_FILE_HOOK } from '../../host/contract.ts';
import { asString } from '../../transcripts/json.ts';
import type { Binding, HookCall, HookMeaning } from '../engine.ts';
import { ProcessFile } from './process-file.ts';
import { transcriptPath } from './transcript-place.ts';

/** The hooks whose calls are journaled. */
export const HOOKS: string[] = ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure'];
/** The `/clear` that opens a conversation is dated just before the change. */
const COMMAND_LEAD_MS = 1000;
const IN_TURN: Record<string, boolean> = { busy: true, idle: false, shell: false };

function bindingFrom(status: ProcessFile, configDir: string): Binding | undefined {
  const { sessionId: conversationId, cwd, startedAt, sessionSince, promptedAt = 0 } = status;
  const file = cwd && transcriptPath(configDir, cwd, conversationId);
  if (!file) return undefined;
  const since = sessionSince === undefined ? startedAt : Math.max(startedAt ?? 0, sessionSince - COMMAND_LEAD_MS);
  // SessionStart comes before any prompt. If a prompt has come and no hook has, hooks were turned off on the way.
  const fallback = sessionSince === undefined || promptedAt <= sessionSince;
  return { conversationId, file, cause: 'unknown', hasHistory: true, since, enteredAt: sessionSince, fallback };
}

export function readHook({ name, payload }: HookCall): HookMeaning {
  if (name === STATUS_FILE_HOOK) {
    const status = ProcessFile.safeParse(payload).data;
    if (!status) return {};
    return {
      binding: bindingFrom(status, dirname(asString(payload.folder))),
      inTurn: IN_TURN[status.status ?? ''],
      commandDialog: status.status === 'waiting' && payload.waitingFor === 'dialog open',
    };
  }
  if (name !== 'SessionStart') return { inTurn: name === 'UserPromptSubmit' };
  const [conversationId, file, cause] = [payload.session_id, payload.transcript_path, payload.source].map(asString);
  if (!conversationId || !file) return {};
  const hasHistory = cause === 'resume' || cause === 'fork';
  return { binding: { conversationId, file, cause: cause || 'unknown', hasHistory } };
}
