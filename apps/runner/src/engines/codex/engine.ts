import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionRecord, Typing } from '../../host/contract.ts';
import { asString } from '../../transcripts/json.ts';
import type { ConversationStore, Engine, HookCall, HookMeaning } from '../engine.ts';
import { splitImagePaths } from '../image-paths.ts';
import { SUPPORTS_ALL } from '../supports.ts';
import { listCommands } from './commands.ts';
import { readDialog } from './dialog.ts';
import { codexDraft } from './draft.ts';
import { codexHomeOf, completeId, findRollout, runningChecker } from './home.ts';
import { START_HOOK } from './hook-args.ts';
import { folderOfRollout, MODES, PLAN_MODE, planLaunch } from './launch.ts';
import { BOX, readStatus, runningJob, SIGNALS, SWITCH_COMMAND } from './status.ts';
import { changeMode, changeModel, MODELS } from './steering.ts';
import { taskArgs } from './task-args.ts';
import { codexTranscript } from './transcript.ts';
import { blockReason } from './transcript-blocked.ts';
import { listCodexConversations } from './transcript-list.ts';

/** A first word with a second slash in it is a path. */
const SLASH_COMMAND = /^\/[^\s/]+(?:\s|$)/;
const HOOK_LAG_MS = 3000;

function readHook({ name, payload, at }: HookCall, { engineHome = '' }: SessionRecord): HookMeaning {
  const value = asString(payload.value);
  if (name === 'status') return { inTurn: value === 'working' || value === 'blocked' };
  const conversationId =
    name === START_HOOK ? asString(payload.session_id) : name === 'thread' && completeId(engineHome, value);
  if (!conversationId) return {};
  const rollout = findRollout(engineHome, conversationId);
  const isNew = name === START_HOOK ? payload.source !== 'resume' : !rollout || statSync(rollout.file).birthtimeMs > at;
  const cause = isNew ? 'new' : 'switch';
  // The hook is called when its turn has been recorded as begun.
  const since = name === START_HOOK ? at - HOOK_LAG_MS : undefined;
  return { binding: { conversationId, file: join(engineHome, conversationId), cause, hasHistory: true, since } };
}

function typing(text: string): Typing {
  // A space after the last word keeps Enter from completing an `@file`.
  const unrecorded = SLASH_COMMAND.test(text);
  return { pastes: splitImagePaths(`${text} `), pauseMs: 0, box: BOX, unrecorded, slow: SWITCH_COMMAND.test(text) };
}

const conversations: ConversationStore = {
  async list(cwd, env) {
    const home = codexHomeOf(cwd, env);
    const found = await listCodexConversations(home, cwd);
    if (found.length === 0) return [];
    const isRunning = runningChecker(home);
    return found.map((conversation) => ({ ...conversation, running: isRunning(conversation.id) }));
  },
  folderOf(id, cwd, env) {
    const rollout = findRollout(codexHomeOf(cwd, env), id);
    return rollout && folderOfRollout(rollout.file);
  },
  resumeArgs: (id, fork) => [fork ? 'fork' : 'resume', id],
};

export const codex: Engine = {
  name: 'codex',
  label: 'Codex',
  agent: true,
  supports: { ...SUPPORTS_ALL, chat: false },
  installHint: 'Install it with `npm install -g @openai/codex`.',
  homeVariable: 'CODEX_HOME',
  modes: Object.keys(MODES),
  strictModes: [PLAN_MODE],
  models: MODELS,
  launchRule: { stillMs: 3000, limitMs: 8000, atPrompt: false },
  signals: SIGNALS,
  pollMs: 250,
  program: () => 'codex',
  plan: planLaunch,
  taskArgs,
  status: readStatus,
  runningJob,
  typing,
  isCommand: (text) => text.startsWith('!') || SLASH_COMMAND.test(text),
  readDialog,
  changeModel,
  changeMode,
  inputBox: codexDraft,
  commands: listCommands,
  conversations,
  record: {
    format: codexTranscript,
    usualFolder: '~/.codex/sessions',
    readHook,
    blockReason,
    locate: (id, { engineHome = '' }) => findRollout(engineHome, id)?.file,
  },
};
