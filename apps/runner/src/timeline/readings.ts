import { maskAll, Readings } from '@farhand/protocol';
import type { Progress } from './progress.ts';

/** Readings come from the journal and from the transcript, which are read apart. Of each, the latest counts. */
export function noteReadings(progress: Progress, reported: object | undefined, at: number, now: number): void {
  for (const [name, value] of Object.entries(reported ?? {})) {
    const reading = value !== undefined && Readings.safeParse({ [name]: value }).data;
    const knownAt = progress.readingsAt?.[name] ?? 0;
    // One that is dated in the future was made before the clock was set back.
    if (!reading || (at < knownAt && knownAt <= now)) continue;
    progress.readings = { ...progress.readings, ...maskAll(reading) };
    progress.readingsAt = { ...progress.readingsAt, [name]: at };
  }
}

/** For an engine that reports how much of its context is used apart from how large that is. */
export function noteContext(progress: Progress, reported: Progress['context'] & {}, at: number, now: number): void {
  if (reported.used === undefined && reported.size === undefined) return;
  const { used = progress.context?.used, size = progress.context?.size } = reported;
  progress.context = { used, size };
  if (used === undefined || size === undefined) return;
  // The two are read apart, so the one that is read second may be the older.
  noteReadings(progress, { context: { used, size } }, Math.max(at, progress.readingsAt?.context ?? 0), now);
}

/** The conversation has changed, and nothing is known of the new one's context. */
export function forgetContext(progress: Progress, at: number, now: number): void {
  progress.context &&= { size: progress.context.size };
  noteReadings(progress, { context: null }, at, now);
}
