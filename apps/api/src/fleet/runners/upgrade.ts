import type { RunnerRow } from '@farhand/db';
import { installLine, isBehindBuild, LINK_VERSION } from '@farhand/protocol';
import type { Fleet } from '../context.ts';

/** What its owner runs on a machine that is behind this server, or null if it is not. The server never runs it. */
export function upgradeCommandFor({ config, ownPackage }: Fleet, runner: RunnerRow): string | null {
  if (runner.revokedAt) return null;
  if (runner.build) return isBehindBuild(runner.build, ownPackage.build) ? 'farhand upgrade' : null;
  // A release that names no build has no such command either.
  const isOldRelease = runner.lastSeenAt !== null && (runner.linkVersion ?? 0) < LINK_VERSION;
  return isOldRelease ? installLine(config.publicUrl) : null;
}
