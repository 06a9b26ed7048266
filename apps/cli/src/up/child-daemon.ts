import { fork } from 'node:child_process';
import { once } from 'node:events';
import { StableNode } from '@farhand/runner/state';
import type { Logger } from 'pino';
import { DAEMON_STOP_DEADLINE_MS } from '../daemon/stop.ts';
import { ENTRY_FILE } from '../install.ts';
import { oneLine } from '../terminal/print.ts';

const MAX_STDERR_LENGTH = 2000;

export type ChildDaemon = {
  /** Resolves when it has exited, with why if that was not a clean stop. */
  ended: Promise<string | undefined>;
  stop(): Promise<void>;
};

/**
 * The daemon is a process of its own so that it can be stopped while the server goes on. It is out of reach of
 * the terminal's Ctrl-C, and stops when the channel to this process closes, which even a SIGKILL does.
 */
export function forkDaemon(home: string, log: Logger): ChildDaemon {
  const child = fork(ENTRY_FILE, ['runner'], {
    execPath: new StableNode(home).find(),
    env: { ...process.env, FARHAND_HOME: home },
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let stderr = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    log.error({ text }, 'the runner wrote to standard error');
    stderr = (stderr + text).slice(-MAX_STDERR_LENGTH);
  });
  const ended = once(child, 'close').then(([code, signal]) => {
    if (code === 0) return undefined;
    return oneLine(stderr.match(/^farhand: (.*)/m)?.[1] ?? `It ended with ${signal ?? `code ${code}`}.`);
  });

  return {
    ended,
    async stop(): Promise<void> {
      child.kill('SIGTERM');
      const force = setTimeout(() => child.kill('SIGKILL'), DAEMON_STOP_DEADLINE_MS);
      await ended;
      clearTimeout(force);
    },
  };
}
