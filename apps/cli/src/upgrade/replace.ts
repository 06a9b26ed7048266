import { existsSync, renameSync, rmSync } from 'node:fs';
import { type Build, buildName, Failure } from '@farhand/protocol';
import { linkReport } from '../daemon/link-state.ts';
import { messageOf } from '../doctor/finding.ts';
import { eventually } from '../lifetime.ts';
import { logFile, serviceLog } from '../log.ts';
import { buildIn } from '../package/build.ts';
import { refuseDowngrade, refuseDuringClone, tryOut } from './checks.ts';
import { planRestart, type Restart } from './restart.ts';
import type { Workplace } from './workplace.ts';

/** A server that has just restarted may have a runner wait for a minute. */
const ONLINE_DEADLINE_MS = 75_000;

export interface Outcome {
  build: Build;
  /** False if that build was in place already. */
  installed: boolean;
  /** With `foreground` and `elsewhere` it goes on as the old build. */
  runner: 'restarted' | 'current' | 'stopped' | 'foreground' | 'elsewhere';
}

/** Moves `root` to `aside`, and `other` to `root`. No signal is handled between the two. */
function exchange(root: string, other: string, aside: string): void {
  renameSync(root, aside);
  try {
    renameSync(other, root);
  } catch (error) {
    renameSync(aside, root);
    throw error;
  }
}

/** Restarts the daemon, and waits for it to be online. With a `build`, it must be that one. */
async function bringUp(home: string, restart: Restart, build?: Build, interrupted?: AbortSignal): Promise<void> {
  const { hasEnded } = await restart();
  const isOtherBuild = (): boolean => Boolean(build && linkReport(home) && linkReport(home)?.build?.id !== build.id);
  // The old build may be one that the server refuses.
  const isUp = (): boolean => (build ? linkReport(home)?.state === 'online' : linkReport(home) !== undefined);
  await eventually(
    ONLINE_DEADLINE_MS,
    async () => isUp() || isOtherBuild() || hasEnded() || Boolean(interrupted?.aborted),
  );
  if (isOtherBuild()) throw new Error('The service runs another copy of Farhand. Run `farhand runner install` first.');
  if (isUp()) return;
  if (interrupted?.aborted) throw new Error('Interrupted.');
  const why = linkReport(home)?.reason ?? `See ${serviceLog(home)} and ${logFile(home, 'runner')}`;
  throw new Error(`The runner did not come online. ${why.replace(/\.$/, '')}.`);
}

async function switchOver(home: string, place: Workplace, build: Build, restart?: Restart): Promise<void> {
  const { root, next, previous, interrupted } = place;
  exchange(root, next, previous);
  if (!restart) return;
  await bringUp(home, restart, build, interrupted).catch(async (cause: unknown) => {
    exchange(root, previous, next);
    const after = await bringUp(home, restart).then(
      () => 'The old build is back, and its runner is running.',
      (error: unknown) => `The old build is back, but start its runner yourself: ${messageOf(error)}`,
    );
    throw new Failure('unavailable', `${messageOf(cause)} ${after}`, { cause });
  });
}

/** Puts the package that lies in `place.next` in use. If that fails, the old copy and its daemon are as they were. */
export async function replaceCopy(home: string, place: Workplace, downgrade = false): Promise<Outcome> {
  const { root, next, interrupted } = place;
  const build = buildIn(next);
  if (!build) throw new Failure('unavailable', 'What the server sent is not a build of Farhand. Nothing has changed.');
  const installed = buildIn(root)?.id !== build.id;
  const isCurrent = linkReport(home)?.build?.id === build.id;
  if (!downgrade && installed) refuseDowngrade(home, root, build);
  if (installed) await tryOut(place);
  interrupted.throwIfAborted();

  const isFirst = !existsSync(root);
  const plan = isCurrent ? 'current' : planRestart(home, root);
  const restart = typeof plan === 'string' ? undefined : plan;
  if (restart && !downgrade) refuseDowngrade(home, root, build);
  if (restart && !isFirst) refuseDuringClone(home);
  if (isFirst) {
    // It may be an `npm link` to a checkout that is gone.
    rmSync(root, { force: true });
    renameSync(next, root);
  } else if (installed) await switchOver(home, place, build, restart);
  else if (restart) {
    await bringUp(home, restart, build, interrupted).catch((cause: unknown) => {
      throw new Failure('unavailable', messageOf(cause), { cause });
    });
  }
  return { build, installed, runner: typeof plan === 'string' ? plan : isFirst ? 'elsewhere' : 'restarted' };
}

export function describeOutcome({ build, installed, runner }: Outcome, root: string): string {
  const words = {
    restarted: ' The runner has restarted, and is online. Its sessions ran on.',
    current: '',
    stopped: '',
    foreground:
      ' The runner in your other terminal is still the old build: press Ctrl-C there, and run `farhand runner` again. Its sessions run on.',
    elsewhere: ' The runner is still that of another copy. Run `farhand runner install` to change over.',
  };
  const done = installed
    ? `Installed Farhand ${buildName(build)} in ${root}.`
    : `Farhand ${buildName(build)} is the server's build, and is installed.`;
  return done + words[runner];
}
