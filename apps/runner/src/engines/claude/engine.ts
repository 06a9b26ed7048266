import type { Engine } from '../engine.ts';
import { SUPPORTS_ALL } from '../supports.ts';
import { listCommands } from './commands.ts';
import { claudeConversations } from './conversations.ts';
import { readDialog } from './dialog.ts';
import { readHook } from './hooks.ts';
import { claudeInputBox } from './input-box.ts';
import { planLaunch } from './launch.ts';
import { mention } from './mention.ts';
import { MODES } from './modes.ts';
import { hooksDisabledBy } from './settings.ts';
import { ownProcessFile, readStatus, runningJob } from './status.ts';
import { changeMode, changeModel, MODELS, readScreen } from './steering.ts';
import { taskArgs } from './task-args.ts';
import { claudeTranscript } from './transcript.ts';
import { locateTranscript } from './transcript-place.ts';
import { isCommand, toPastes } from './typing.ts';

/** Pastes that arrive together are taken as one. */
const PASTE_PAUSE_MS = 40;

export const claude: Engine = {
  name: 'claude',
  label: 'Claude Code',
  agent: true,
  supports: SUPPORTS_ALL,
  installHint: 'Install it with `npm install -g @anthropic-ai/claude-code`.',
  installFolders: ['.claude/local'],
  homeVariable: 'CLAUDE_CONFIG_DIR',
  sessionVariables: /^(CLAUDECODE|CLAUDE_PID|CLAUDE_CODE_(ENTRYPOINT|(SESSION|CHILD|MESSAGING)_.*))$/,
  modes: MODES,
  strictModes: ['plan'],
  models: MODELS,
  launchRule: { stillMs: 1000, limitMs: 8000, atPrompt: false },
  pollMs: 250,
  program: () => 'claude',
  plan: planLaunch,
  taskArgs,
  status: readStatus,
  runningJob,
  typing: (text, seen) => ({
    pastes: toPastes(text),
    pauseMs: PASTE_PAUSE_MS,
    abortIf: {
      file: ownProcessFile(seen),
      pattern: '"status":\\s*"waiting"',
      reason: 'Claude Code opened a dialog while the message was being typed. Answer it, then send the message again.',
    },
  }),
  isCommand,
  commands: listCommands,
  mention,
  readScreen,
  readDialog,
  changeModel,
  changeMode,
  inputBox: claudeInputBox,
  conversations: claudeConversations,
  // Loaded on first use, since it brings the MCP library with it.
  startChatModel: async (request) => new (await import('./chat-model.ts')).ClaudeChatModel(request),
  hooksDisabledBy,
  record: { format: claudeTranscript, usualFolder: '~/.claude/projects', readHook, locate: locateTranscript },
};
