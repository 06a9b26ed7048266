import type { LogEntry } from './log.ts';

/** How far from a turn's start or end a checkpoint may be, and still stand for it. */
const NEAR_MS = 10_000;
/** A command that is interrupted may go on writing for a moment. A later change is someone else's. */
const LAST_WRITE_MS = 1000;

/** When a turn ran, by the engine's own record. */
export interface TurnSpan {
  id: string;
  startedAt: number;
  endedAt: number;
  /** When the turn before it ended, and the one after it started. */
  previousEnd?: number;
  nextStart?: number;
}

/**
 * A checkpoint races with the agent, so it counts only if it cannot hold an edit of this turn or lack one of the last:
 * it was taken just before the start, or just after with no file changed since the start.
 */
export function checkpointAtStart(log: LogEntry[], { startedAt, previousEnd = 0 }: TurnSpan): LogEntry | undefined {
  const earliest = Math.max(previousEnd, startedAt - NEAR_MS);
  return (
    log.find(({ since, at }) => since < startedAt && startedAt <= at && at <= startedAt + NEAR_MS) ??
    log.findLast(({ since, at }) => earliest <= at && at < startedAt && since < startedAt)
  );
}

/** One that was taken late, as after a crash, still counts if no file has changed since the end and no turn has run. */
export function checkpointAtEnd(log: LogEntry[], { endedAt, nextStart = Infinity }: TurnSpan): LogEntry | undefined {
  const latestChange = Math.min(endedAt + LAST_WRITE_MS, nextStart);
  return log.find(({ since, at }) => endedAt <= at && at <= nextStart + NEAR_MS && since <= latestChange);
}
