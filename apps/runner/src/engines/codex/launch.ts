import { statSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '@farhand/protocol';
import { readPart } from '../../os/files.ts';
import { asString } from '../../transcripts/json.ts';
import type { LaunchPlan, LaunchRequest } from '../engine.ts';
import { modeArgs } from '../modes.ts';
import { codexHomeOf, findRollout, mayBeOpen } from './home.ts';
import { hookArgs } from './hook-args.ts';

/** The folder comes early in a rollout's first line, which goes on to hold the whole system prompt. */
const HEAD_BYTES = 16 * 1024;

// A user's settings may hand approvals to a model.
const ASKING = ['--ask-for-approval', 'on-request', '--config', 'approvals_reviewer="user"'];
export const PLAN_MODE = 'plan';
export const MODES: Record<string, string[]> = {
  'read-only': [...ASKING, '--sandbox', 'read-only'],
  [PLAN_MODE]: [...ASKING, '--sandbox', 'read-only'],
  'workspace-write': [...ASKING, '--sandbox', 'workspace-write'],
  'approve-for-me': ['--approve-for-me'],
  'danger-full-access': ['--dangerously-bypass-approvals-and-sandbox'],
};

const ALWAYS = [
  // Otherwise a shared server runs the turn, and outlives the session.
  '--no-daemon',
  // The title names the conversation. A hook tells it only at the first prompt.
  ...['--config', 'tui.terminal_title=["thread-id"]'],
];

/** The folder that a conversation was started in. */
export function folderOfRollout(file: string): string | undefined {
  return asString(parseJson(/"cwd":("(?:[^"\\]|\\.)*")/.exec(readPart(file, 0, HEAD_BYTES))?.[1] ?? '')) || undefined;
}

function findResumable(conversationId: string, home: string, cwd: string): { file?: string; obstacle?: string } {
  const found = findRollout(home, conversationId);
  if (found?.id !== conversationId) {
    const cause = 'it was deleted or archived, or never had a prompt';
    return { obstacle: `its transcript is not under ${join(home, 'sessions')}: ${cause}` };
  }
  if (folderOfRollout(found.file)?.normalize() === cwd.normalize()) return found;
  return { obstacle: `it was held in another folder than ${cwd}, or the folder has moved` };
}

export function planLaunch(request: LaunchRequest): LaunchPlan {
  const { cwd, env, conversationId, inUse, mode, ownArgs } = request;
  const engineHome = codexHomeOf(cwd, env);
  const flags = [...ALWAYS, ...hookArgs(request.hookPath), ...modeArgs(MODES, request)];
  const common = { engineHome, modeToEnter: mode === PLAN_MODE && !ownArgs ? mode : undefined };
  const { file, obstacle } = conversationId ? findResumable(conversationId, engineHome, cwd) : {};
  if (!conversationId || !file) return { ...common, args: flags, conversationId: null, continuity: 'fresh', obstacle };
  if (inUse || mayBeOpen(engineHome, conversationId)) {
    const forkOf = { conversationId, file, size: statSync(file).size };
    return { ...common, args: ['fork', conversationId, ...flags], conversationId: null, continuity: 'forked', forkOf };
  }
  return { ...common, args: ['resume', conversationId, ...flags], conversationId, continuity: 'resumed' };
}
