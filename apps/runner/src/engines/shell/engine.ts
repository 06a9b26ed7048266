import { ONLY_A_TERMINAL } from '@farhand/protocol';
import { findProcess, listProcesses, programOf } from '../../os/processes.ts';
import type { Engine, Observation, Status } from '../engine.ts';

const MAX_NAME_LENGTH = 100;

/** The first command of a pipeline gives the job its id, and may have ended while the last still reads keys. */
function nameOfJob(shellPid: number, job: number): string | undefined {
  const running = findProcess(job) ?? listProcesses().findLast(({ parent }) => parent === shellPid);
  return running && programOf(running.pid);
}

/** Never `turn`: text sent while a command runs is that command's input, as at a keyboard. */
function status({ process: shellProcess, state }: Observation): Status {
  const foreground = findProcess(shellProcess.pid)?.foreground ?? -1;
  const hold = state.halfTyped ? 'draft' : null;
  if (foreground <= 0) return { activity: 'unknown', hold };
  if (foreground === shellProcess.pid) return { activity: 'idle', hold };
  return { activity: 'working', hold, program: nameOfJob(shellProcess.pid, foreground)?.slice(0, MAX_NAME_LENGTH) };
}

function runningJob({ process: shellProcess }: Observation): string | undefined {
  const child = listProcesses().find(({ parent }) => parent === shellProcess.pid);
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
  program: (env) => env.SHELL || 'sh',
  plan: () => ({
    // Terminals on macOS open login shells, and people's PATH depends on it.
    args: process.platform === 'darwin' ? ['-l'] : [],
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
