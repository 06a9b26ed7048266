import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import type { LaunchPlan, LaunchRequest } from '../engine.ts';
import { settingsArgs } from './launch-settings.ts';
import { ASK_FIRST_MODE } from './modes.ts';
import { choosesConversation, refuseSecondWriter } from './own-args.ts';
import { statusFileIn } from './process-file.ts';
import { isRunning } from './running.ts';
import { taskObstacleIn } from './settings.ts';
import { configDirOf } from './settings-files.ts';
import { obstacleTo, transcriptPath } from './transcript-place.ts';

export function planLaunch(request: LaunchRequest): LaunchPlan {
  const { cwd, env, mode, conversationId, inUse, endedAt, ownArgs } = request;
  const engineHome = configDirOf(cwd, env);
  const common = [...settingsArgs(request), ...(ownArgs ? [] : [`--permission-mode=${mode ?? ASK_FIRST_MODE}`])];
  const place = { engineHome, statusFile: statusFileIn(engineHome), taskObstacle: taskObstacleIn(engineHome) };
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
    const forkOf = { conversationId, file, size: statSync(file).size };
    return { ...place, args, conversationId: newId, continuity: 'forked', forkOf };
  }
  return { ...place, args: resume, conversationId, continuity: 'resumed' };
}
