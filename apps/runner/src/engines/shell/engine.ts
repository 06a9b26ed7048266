import { ONLY_A_TERMINAL } from '@farhand/protocol';
import { PLATFORM } from '../../os/platform.ts';
import { processes } from '../../os/processes.ts';
import type { Engine, Observation, Status } from '../engine.ts';

/** Never `turn`: text sent while a command runs is that command's input, as at a keyboard. */
function status({ foreground, state }: Observation): Status {
  const hold = state.halfTyped ? 'draft' : null;
  if (foreground?.holder !== 'job') return { activity: foreground?.holder === 'shell' ? 'idle' : 'unknown', hold };
  return { activity: 'working', hold, program: foreground.program };
}

async function runningJob({ process: shellProcess }: Observation): Promise<string | undefined> {
  const child = (await processes.list()).find(({ parent }) => parent === shellProcess.pid);
  return child && `The shell is running a job (pid ${child.pid}).`;
}

export const shell: Engine = {
  name: 'shell',
  label: 'Shell',
  agent: false,
  supports: { ...ONLY_A_TERMINAL, activity: true },
  installHint: 'Set SHELL to a shell that exists, and restart the runner.',
  launchRule: { stillMs: 500, limitMs: 3000, atPrompt: true },
  pollMs: 1000,
  readsForeground: true,
  program: (env) => env.SHELL || 'sh',
  plan: () => ({
    args: PLATFORM.shellArgs,
    conversationId: null,
    continuity: 'fresh',
  }),
  status,
  runningJob,
  typing: (text) => ({ pastes: [text], pauseMs: 0, plainLines: true }),
  isCommand: () => true,
  inputBox: {
    read: ({ state }) => (state.halfTyped ? { text: state.line ?? '', partial: false } : undefined),
    // Ctrl-E, then Ctrl-U.
    eraseKeys: '\x05\x15',
  },
};
