import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Build, buildName, Failure, isNewerBuild } from '@farhand/protocol';
import { clonesUnderWay } from '@farhand/runner';
import { lastBuildOf } from '../daemon/link-state.ts';
import { buildIn } from '../package/build.ts';
import { COMMAND_FILE } from '../package/contents.ts';
import type { Workplace } from './workplace.ts';

const TRIAL_DEADLINE_MS = 90_000;

/** The home counts as well as the copy, since a checkout may have run in it. */
export function refuseDowngrade(home: string, root: string, offered: Build): void {
  const newer = [buildIn(root), lastBuildOf(home)].find((build) => build && isNewerBuild(build, offered));
  if (!newer) return;
  const cause = `The server has ${buildName(offered)}, which is older than this machine's ${buildName(newer)} and may not read what that stored.`;
  throw new Failure('conflict', `${cause} Upgrade the server. To go back anyway, add --downgrade.`);
}

export function refuseDuringClone(home: string): void {
  const [clone] = clonesUnderWay(home);
  if (!clone) return;
  const cause = `The runner is cloning ${clone.url} into ${clone.path}, and a restart would end that. Nothing has changed.`;
  throw new Failure('busy', `${cause} Try again when it has ended, or stop it on the Machines screen.`);
}

/** Has the new copy run a session host in a PTY, before anything depends on it. */
export async function tryOut({ next, interrupted }: Workplace): Promise<void> {
  // In a home of its own, so that it stores nothing in the real one.
  const env = { ...process.env, FARHAND_HOME: join(next, '../home') };
  const options = { env, signal: interrupted, timeout: TRIAL_DEADLINE_MS, killSignal: 'SIGKILL' } as const;
  await promisify(execFile)(process.execPath, [join(next, COMMAND_FILE), 'self-test'], options).catch(
    (cause: Error & { stderr?: string }) => {
      interrupted.throwIfAborted();
      const said = cause.stderr?.match(/^(?:farhand: |(?=\w*Error))(.*)/m)?.[1] ?? 'It gave no reason.';
      throw new Failure('unavailable', `The new build does not run here, so nothing has changed. ${said}`, { cause });
    },
  );
}
