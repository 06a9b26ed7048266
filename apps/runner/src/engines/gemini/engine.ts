import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Activity } from '@farhand/protocol';
import { SUPPORTS_NOTHING } from '@farhand/protocol';
import type { InputBox, SessionRecord, Typing } from '../../host/contract.ts';
import { boxStatus } from '../box-status.ts';
import type { Engine, HookCall, HookMeaning, LaunchPlan, LaunchRequest, Observation, Status } from '../engine.ts';
import { modeArgs } from '../modes.ts';
import { findChat, geminiHomeOf } from './chats.ts';
import { listCommands } from './commands.ts';
import { geminiTranscript } from './transcript.ts';

/** An Enter just after a paste is taken as one more line, and a busy Gemini is slow to notice that time has passed. */
const ENTER_PAUSE_MS = 750;
const MODES = Object.fromEntries(
  ['default', 'auto_edit', 'plan', 'yolo'].map((mode) => [mode, ['--approval-mode', mode]]),
);
const ACTIVITIES: Record<string, Activity> = { '◇': 'idle', '✦': 'working', '⏲': 'working', '✋': 'waiting' };
/** Leading space does not make these text. */
const OWN_COMMAND = /^\s*(?:\/[^\s/*]+(?:\s|$)|(?:exit|quit)\s*$)/;

/** The last prompt line below the last rule. A dialog is framed, and takes the box's place. */
const BOX: InputBox = {
  present: String.raw`(?:^|\n)─{8,}(?:\n.*){1,4}?\n( [>!*](?: .*)?)(?:\n(?![─]| ?[╭│╰]| [>!*] ).*)*$`,
  empty: '^ [>*] +Type your message',
};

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

/** Its box and title come before its start-up dialogs do. Its transcript is begun after them. */
function readyAt({ hooks, record: { engineHome = '', cwd, conversationId } }: Observation): number | undefined {
  const started = hooks.get('started');
  const chat = started?.payload.value ? findChat(engineHome, cwd, conversationId ?? '') : undefined;
  return started && chat ? Math.max(started.at, statSync(chat).birthtimeMs) : undefined;
}

function status(seen: Observation): Status {
  const activity = ACTIVITIES[String(seen.hooks.get('title')?.payload.value)] ?? 'unknown';
  return boxStatus(seen, BOX, { activity, readyAt: readyAt(seen) });
}

function readHook({ name, payload }: HookCall, record: SessionRecord): HookMeaning {
  const { conversationId, engineHome = '' } = record;
  if (name === 'title') return { inTurn: ACTIVITIES[String(payload.value)] !== 'idle' };
  if (name !== 'started' || !conversationId) return {};
  const file = join(engineHome, conversationId);
  return { binding: { conversationId, file, cause: 'startup', hasHistory: false } };
}

function typing(text: string): Typing {
  // The space keeps Enter from completing an `@file`, or from continuing a line that ends in a backslash.
  return { pastes: [`${text} `], pauseMs: ENTER_PAUSE_MS, box: BOX, unrecorded: OWN_COMMAND.test(text) };
}

export const gemini: Engine = {
  name: 'gemini',
  label: 'Gemini CLI',
  agent: true,
  supports: { ...SUPPORTS_NOTHING, timeline: true, activity: true, interrupt: true },
  installHint: 'Install it with `npm install -g @google/gemini-cli`.',
  homeVariable: 'GEMINI_CLI_HOME',
  modes: Object.keys(MODES),
  launchRule: { stillMs: 5000, limitMs: 15_000, atPrompt: false },
  signals: [
    { name: 'title', codes: [0, 2], pattern: `^([${Object.keys(ACTIVITIES).join('')}])` },
    // Its title always ends with the folder in brackets, and is emptied while it restarts.
    { name: 'started', codes: [0, 2], pattern: String.raw`(\)|^$)` },
  ],
  pollMs: 250,
  program: () => 'gemini',
  plan,
  status,
  runningJob: () => undefined,
  commands: listCommands,
  typing,
  isCommand: (text) => OWN_COMMAND.test(text),
  record: {
    format: geminiTranscript,
    usualFolder: '~/.gemini/tmp',
    readHook,
    locate: (id, { engineHome = '', cwd }) => findChat(engineHome, cwd, id),
  },
};
