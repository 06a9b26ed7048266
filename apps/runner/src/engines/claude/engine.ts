import { asString } from '../../transcripts/json.ts';
import type { Engine, HookCall, HookMeaning, Observation } from '../engine.ts';
import { SUPPORTS_ALL } from '../supports.ts';
import { claudeConversations } from './conversations.ts';
import { planLaunch } from './launch.ts';
import { ownProcessFile, readStatus } from './status.ts';
import { claudeTranscript } from './transcript.ts';
import { isCommand, toPastes } from './typing.ts';

/** Pastes that arrive together are taken as one. */
const PASTE_PAUSE_MS = 40;

function readHook({ name, payload }: HookCall): HookMeaning {
  if (name !== 'SessionStart') return { inTurn: name === 'UserPromptSubmit' };
  const [conversationId, file, cause] = [payload.session_id, payload.transcript_path, payload.source].map(asString);
  if (!conversationId || !file) return {};
  const hasHistory = cause === 'resume' || cause === 'fork';
  return { binding: { conversationId, file, cause: cause || 'unknown', hasHistory } };
}

function runningJob({ hooks }: Observation): string | undefined {
  const tasks = hooks.get('Stop')?.payload.background_tasks;
  return Array.isArray(tasks) && tasks.length > 0 ? 'Claude Code has a background task running.' : undefined;
}

export const claude: Engine = {
  name: 'claude',
  label: 'Claude Code',
  agent: true,
  supports: SUPPORTS_ALL,
  installHint: 'Install it with `npm install -g @anthropic-ai/claude-code`.',
  launchRule: { stillMs: 1000, limitMs: 8000, atPrompt: false },
  pollMs: 250,
  program: () => 'claude',
  plan: planLaunch,
  status: readStatus,
  runningJob,
  typing: (text, origin, seen) => ({
    pastes: toPastes(text, origin),
    pauseMs: PASTE_PAUSE_MS,
    abortIf: {
      file: ownProcessFile(seen),
      pattern: '"status":\\s*"waiting"',
      reason: 'Claude Code opened a dialog while the message was being typed. Answer it, then send the message again.',
    },
  }),
  isCommand,
  conversations: claudeConversations,
  record: { format: claudeTranscript, readHook },
};
