import { join } from 'node:path';
import { readPart } from '../../os/files.ts';
import type { LaunchPlan, LaunchRequest } from '../engine.ts';
import { modeArgs } from '../modes.ts';
import { approvalArgs } from './approvals.ts';
import { codexHomeOf, findRollout, runningChecker } from './home.ts';

/** The folder comes early in a rollout's first line, which goes on to hold the whole system prompt. */
const HEAD_BYTES = 16 * 1024;

// A user's settings may hand approvals to a model.
const ASKING = ['--ask-for-approval', 'on-request', '--config', 'approvals_reviewer="user"'];
export const MODES: Record<string, string[]> = {
  'read-only': [...ASKING, '--sandbox', 'read-only'],
  'workspace-write': [...ASKING, '--sandbox', 'workspace-write'],
  'approve-for-me': ['--approve-for-me'],
  'danger-full-access': ['--dangerously-bypass-approvals-and-sandbox'],
};

const ALWAYS = [
  // Otherwise a shared server runs the turn, and outlives the session.
  '--no-daemon',
  // The title names the conversation. A hook tells it only at the first prompt, and `notify` would replace theirs.
  ...['--config', 'tui.terminal_title=["thread-id"]'],
];

function wasHeldIn(file: string, cwd: string): boolean {
  return readPart(file, 0, HEAD_BYTES).includes(`"cwd":${JSON.stringify(cwd)}`);
}

function obstacleTo(conversationId: string, home: string, cwd: string): string | undefined {
  const found = findRollout(home, conversationId);
  if (found?.id !== conversationId) {
    return `its transcript is not under ${join(home, 'sessions')}: it was deleted or archived, or never had a prompt`;
  }
  return wasHeldIn(found.file, cwd) ? undefined : `it was held in another folder than ${cwd}, or the folder has moved`;
}

export function planLaunch(request: LaunchRequest): LaunchPlan {
  const { cwd, env, conversationId, inUse } = request;
  const engineHome = codexHomeOf(cwd, env);
  const flags = [...ALWAYS, ...approvalArgs(request.hookPath), ...modeArgs(MODES, request)];
  const obstacle = conversationId && obstacleTo(conversationId, engineHome, cwd);
  if (!conversationId || obstacle) {
    return { args: flags, engineHome, conversationId: null, continuity: 'fresh', obstacle };
  }
  if (inUse || runningChecker(engineHome)(conversationId) !== false) {
    return { args: ['fork', conversationId, ...flags], engineHome, conversationId: null, continuity: 'forked' };
  }
  return { args: ['resume', conversationId, ...flags], engineHome, conversationId, continuity: 'resumed' };
}
