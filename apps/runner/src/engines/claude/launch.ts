import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../../os/child.ts';
import { APPROVAL_WAIT_SECONDS } from '../approval.ts';
import type { LaunchPlan, LaunchRequest } from '../engine.ts';
import { hookCommand } from '../hook-handler.ts';

import { choosesConversation, refuseSecondWriter } from './own-args.ts';
import { statusFileIn } from './process-file.ts';
import { isRunning } from './running.ts';
import { obstacleTo, transcriptPath } from './transcript-place.ts';

const HOOKS = ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure'];
/** With no flag, Claude Code decides for itself what needs approval. */
const ASK_FIRST_MODE = 'manual';
export const MODES: string[] = [ASK_FIRST_MODE, 'plan', 'acceptEdits', 'auto', 'dontAsk', 'bypassPermissions'];

export function configDirOf(cwd: string, env: Environment): string {
  return resolve(cwd, env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude'));
}

function launchSettings(hookPath: string, attachments: string | undefined): string {
  // The shell's parent tells this process's calls from those of a nested run that was given the same settings.
  const hook = (name: string, settings?: object): [string, object[]] => [
    name,
    [{ hooks: [{ type: 'command', command: `${hookCommand(hookPath, name)} $PPID`, ...settings }] }],
  ];
  const hooks = [
    ...HOOKS.map((name) => hook(name)),
    hook('PermissionRequest', { timeout: APPROVAL_WAIT_SECONDS }),
    ...['PostToolUse', 'PostToolUseFailure'].map((name) => hook(name, { async: true })),
  ];
  // `--add-dir` would open a dialog at every start. In a rule, an absolute path begins with two slashes.
  const permissions = attachments && { allow: [`Read(/${attachments}/**)`] };
  return JSON.stringify({ hooks: Object.fromEntries(hooks), permissions });
}

export function planLaunch(request: LaunchRequest): LaunchPlan {
  const { cwd, env, mode, hookPath, conversationId, inUse, endedAt, ownArgs, attachments } = request;
  const engineHome = configDirOf(cwd, env);
  const common = [
    '--settings',
    launchSettings(hookPath, attachments),
    ...(ownArgs ? [] : [`--permission-mode=${mode ?? ASK_FIRST_MODE}`]),
  ];
  const place = { engineHome, statusFile: statusFileIn(engineHome) };
  if (choosesConversation(request)) {
    refuseSecondWriter(engineHome, request);
    return { ...place, args: common, conversationId: null, continuity: 'fresh' };
  }
  const newId = randomUUID();
  const blocked = conversationId ? obstacleTo(engineHome, cwd, conversationId) : {};
  if (!conversationId || blocked.obstacle) {
    const args = [...common, '--session-id', newId];
    return { ...place, ...blocked, args, conversationId: newId, continuity: 'fresh' };
  }
  const resume = [...common, '--resume', conversationId];
  const file = transcriptPath(engineHome, cwd, conversationId) ?? '';
  // Claude Code would let two processes write to one conversation.
  if (inUse || isRunning(engineHome, { id: conversationId, file }, endedAt) !== false) {
    const args = [...resume, '--fork-session', '--session-id', newId];
    return { ...place, args, conversationId: newId, continuity: 'forked' };
  }
  return { ...place, args: resume, conversationId, continuity: 'resumed' };
}
