import { ONLY_A_TERMINAL } from '@farhand/protocol';
import { acpEngine } from '../acp/engine.ts';
import type { Engine } from '../engine.ts';
import type { CustomEngine } from './store.ts';

/** Many agents take an Enter that comes with a paste as part of it. */
const ENTER_PAUSE_MS = 200;
const COMMAND = /^\s*[!/]/;

/** A CLI of which nothing is known but how to start it. */
export function customEngine({ name, label, agent, acp, command }: CustomEngine): Engine {
  const [program = name, ...args] = command;
  const installHint = `Install it, or give its new place with \`farhand engine add ${name}${acp ? ' --acp' : ''} -- COMMAND\`.`;
  if (acp) return acpEngine({ name, label, command, installHint, untested: true, custom: { label, agent, acp } });
  return {
    name,
    label,
    agent,
    supports: ONLY_A_TERMINAL,
    installHint,
    launchRule: { stillMs: 500, limitMs: 3000, atPrompt: true },
    pollMs: 1000,
    program: () => program,
    plan: ({ conversationId }) => ({
      args,
      conversationId: null,
      continuity: 'fresh',
      custom: { label, agent },
      obstacle: conversationId && `${label} keeps no conversations that Farhand can read`,
    }),
    status: ({ state }) => ({ activity: 'unknown', hold: state.halfTyped ? 'draft' : null }),
    runningJob: () => undefined,
    typing: (text) => ({ pastes: [text], pauseMs: agent ? ENTER_PAUSE_MS : 0, plainLines: true }),
    isCommand: (text) => !agent || COMMAND.test(text),
  };
}
