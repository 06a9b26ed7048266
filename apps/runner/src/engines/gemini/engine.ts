import { randomUUID } from 'node:crypto';
import { ONLY_A_TERMINAL } from '@farhand/protocol';
import type { Typing } from '../../host/contract.ts';
import type { Engine, LaunchPlan, LaunchRequest } from '../engine.ts';
import { modeArgs } from '../modes.ts';
import { findChat, geminiHomeOf } from './chats.ts';
import { listCommands } from './commands.ts';
import { readDialog } from './dialog.ts';
import { mention } from './mention.ts';
import { BOX, ENTER_PAUSE_MS, readScreen } from './screen.ts';
import { findings, readHook, readStatus, SIGNALS } from './status.ts';
import { changeMode, changeModel, MODELS } from './steering.ts';
import { geminiTranscript } from './transcript.ts';

const MODES = Object.fromEntries(
  ['default', 'auto_edit', 'plan', 'yolo'].map((mode) => [mode, ['--approval-mode', mode]]),
);
/** Leading space does not make these text. */
const OWN_COMMAND = /^\s*(?:\/[^\s/*]+(?:\s|$)|(?:exit|quit)\s*$)/;
const ATTACHED_PATH = /(?<=^Attached file: )`([^`\n]+)`$/gm;

/** Always a new conversation: a resumed Gemini writes to two files at once, and may drop the first Enter. */
function plan(request: LaunchRequest): LaunchPlan {
  const conversationId = randomUUID();
  return {
    args: [...modeArgs(MODES, request), '--session-id', conversationId],
    engineHome: geminiHomeOf(request.cwd, request.env),
    conversationId,
    continuity: 'fresh',
    obstacle: request.conversationId && 'Farhand does not resume Gemini CLI conversations',
  };
}

function typing(message: string): Typing {
  // Its tools refuse a file outside its workspace, unless the prompt mentions it and the person then allows that.
  const text = message.replace(ATTACHED_PATH, (quoted, path: string) => mention(path) ?? quoted);
  // The space keeps Enter from completing an `@file`, or from continuing a line that ends in a backslash.
  return { pastes: [`${text} `], pauseMs: ENTER_PAUSE_MS, box: BOX, unrecorded: OWN_COMMAND.test(text) };
}

export const gemini: Engine = {
  name: 'gemini',
  label: 'Gemini CLI',
  agent: true,
  supports: {
    ...ONLY_A_TERMINAL,
    timeline: true,
    activity: true,
    follow: true,
    interrupt: true,
    changeModel: true,
    changeMode: true,
  },
  installHint: 'Install it with `npm install -g @google/gemini-cli`.',
  homeVariable: 'GEMINI_CLI_HOME',
  modes: Object.keys(MODES),
  strictModes: ['plan'],
  models: MODELS,
  launchRule: { stillMs: 5000, limitMs: 15_000, atPrompt: false },
  signals: SIGNALS,
  pollMs: 250,
  program: () => 'gemini',
  plan,
  status: readStatus,
  findings,
  readScreen,
  readDialog,
  changeModel,
  changeMode,
  runningJob: () => undefined,
  commands: listCommands,
  mention,
  typing,
  isCommand: (text) => OWN_COMMAND.test(text),
  record: {
    format: geminiTranscript,
    usualFolder: '~/.gemini/tmp',
    readHook,
    locate: (id, { engineHome = '', cwd }) => findChat(engineHome, cwd, id),
  },
};
