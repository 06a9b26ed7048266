import type { SessionRow } from '@farhand/db';
import { type EndReason, mayStillRun, shortId } from '@farhand/protocol';
import { formatTime } from '../platform/wording.ts';

const ENDINGS: Record<EndReason, string> = {
  exited: 'exited',
  stopped: 'was stopped',
  idle: 'was reaped as idle',
  lost: 'was lost',
  launch_failed: 'failed to launch',
};

/** To follow a session's name: "was stopped at …". */
export function describeEnd({ endReason, endDetail, endedAt }: SessionRow): string {
  if (!endReason || !endedAt) return 'has ended';
  if (mayStillRun(endDetail))
    return `was cut off at ${formatTime(endedAt)} by the revoking of its runner, and may still be running`;
  return `${ENDINGS[endReason]} at ${formatTime(endedAt)}`;
}

export function describeSession({ id, engine, name, title, branch, launch }: SessionRow): string {
  const facts = [
    engine,
    (name ?? title) && `"${name ?? title}"`,
    launch.worktree && `worktree ${branch ?? launch.worktree.branch}`,
  ];
  return `${shortId(id)} (${facts.filter(Boolean).join(', ')})`;
}
