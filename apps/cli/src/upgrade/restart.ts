import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { processes } from '@farhand/runner';
import { daemonPid } from '@farhand/runner/state';
import { stopDaemon } from '../daemon/stop.ts';
import { serviceLog } from '../log.ts';
import { COMMAND_FILE } from '../package/contents.ts';
import { serviceOf } from '../service/installed.ts';

/** Replaces the daemon by one from the files that are in place now. `hasEnded` says that the new one will never be up. */
export type Restart = () => Promise<{ hasEnded(): boolean }>;

function startDetached(home: string, root: string, env: NodeJS.ProcessEnv): ChildProcess {
  mkdirSync(dirname(serviceLog(home)), { recursive: true, mode: 0o700 });
  const log = openSync(serviceLog(home), 'a', 0o600);
  // A session ends each process that has its variable. NODE_CHANNEL_FD is a parent's channel, which this one lacks.
  const own = Object.entries(env).filter(([name]) => !/^(FARHAND_(SESSION|HOOK)_|NODE_CHANNEL_)/.test(name));
  const child = spawn(process.execPath, [join(root, COMMAND_FILE), 'runner'], {
    cwd: home,
    env: { ...Object.fromEntries(own), FARHAND_HOME: home },
    detached: true,
    stdio: ['ignore', 'ignore', log],
  });
  closeSync(log);
  return child;
}

/** How to restart this home's daemon as it runs now, or why that is not ours to do. It changes nothing. */
export function planRestart(home: string, root: string): Restart | 'stopped' | 'foreground' {
  const pid = daemonPid(home);
  if (!pid) return 'stopped';
  if (processes.isInForeground(pid)) return 'foreground';
  const service = serviceOf(home);
  if (service.isInstalled) service.requireManager();
  // Its agents may depend on variables that this terminal lacks.
  const env = processes.environmentOf(pid) ?? process.env;
  let child: ChildProcess | undefined;
  // A supervisor of the person's own may have started one first, and that will do.
  const hasEnded = (): boolean => !!child && (child.exitCode ?? child.signalCode) !== null && !daemonPid(home);
  return async () => {
    // One that was started here and hangs may not hold the lock yet.
    if (child?.kill('SIGKILL')) await once(child, 'exit');
    await stopDaemon(home);
    if (service.isInstalled) service.restart();
    else {
      child = startDetached(home, root, env);
      await once(child, 'spawn');
    }
    return { hasEnded };
  };
}
