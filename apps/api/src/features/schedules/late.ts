import type { FiringRow } from '@farhand/db';
import { formatDuration } from '../../platform/wording.ts';

/** Fetching the base and making a worktree may take this long. */
const ON_TIME_SECONDS = 60;

/** Null if it started on time, or has not started. */
export function describeLateness({ dueAt, startedAt, times }: FiringRow): string | null {
  const seconds = ((startedAt ?? dueAt).getTime() - dueAt.getTime()) / 1000;
  if (seconds < ON_TIME_SECONDS) return null;
  return `It started ${formatDuration(seconds)} late${times > 1 ? `, once for ${times} missed times` : ''}.`;
}
