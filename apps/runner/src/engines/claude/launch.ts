import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { listFolder } from '../../state/files.ts';
import type { LaunchPlan, LaunchRequest } from '../engine.ts';
import type { Environment } from '../environment.ts';
import { mayBeOpenElsewhere } from './process-file.ts';

const HOOKS = ['SessionStart', 'UserPromptSubmit', 'Stop', 'StopFailure'];
/** With no flag, Claude Code decides for itself what needs approval. */
const ASK_FIRST_MODE = 'manual';
/** Claude Code cuts a longer project folder name here and adds a hash. */
const PROJECT_NAME_LENGTH = 200;

export function configDirOf(cwd: string, env: Environment): string {
  return resolve(cwd, env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude'));
}

function hookSettings(hookPath: string): string {
  const quoted = `'${hookPath.replaceAll("'", `'\\''`)}'`;
  const hooks = HOOKS.map((name) => [name, [{ hooks: [{ type: 'command', command: `${quoted} ${name}` }] }]]);
  return JSON.stringify({ hooks: Object.fromEntries(hooks) });
}

function obstacleTo(conversationId: string, configDir: string, cwd: string): string | undefined {
  const projects = join(configDir, 'projects');
  const holders = listFolder(projects).filter((name) => existsSync(join(projects, name, `${conversationId}.jsonl`)));
  if (holders.length === 0) return `its transcript is not under ${projects}: it was deleted, or never had a prompt`;
  const own = cwd.replace(/[^a-zA-Z0-9]/g, '-').slice(0, PROJECT_NAME_LENGTH);
  if (holders.some((name) => name.slice(0, PROJECT_NAME_LENGTH) === own)) return undefined;
  return `it was held in another folder than ${cwd}, or the folder has moved`;
}

export function planLaunch({ cwd, env, mode, hookPath, conversationId, inUse }: LaunchRequest): LaunchPlan {
  const engineHome = configDirOf(cwd, env);
  const common = ['--settings', hookSettings(hookPath), `--permission-mode=${mode ?? ASK_FIRST_MODE}`];
  const newId = randomUUID();
  const obstacle = conversationId && obstacleTo(conversationId, engineHome, cwd);
  if (!conversationId || obstacle) {
    const args = [...common, '--session-id', newId];
    return { args, engineHome, conversationId: newId, continuity: 'fresh', obstacle };
  }
  const resume = [...common, '--resume', conversationId];
  // Claude Code would let two processes write to one conversation.
  if (inUse || mayBeOpenElsewhere(engineHome, conversationId)) {
    const args = [...resume, '--fork-session', '--session-id', newId];
    return { args, engineHome, conversationId: newId, continuity: 'forked' };
  }
  return { args: resume, engineHome, conversationId, continuity: 'resumed' };
}
