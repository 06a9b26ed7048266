import { maskAll, Readings } from '@farhand/protocol';
import type { Progress } from './progress.ts';

/** The daemon journals what it reads on an engine's screen as a call of this hook. */
export const READINGS_HOOK = 'Readings';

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
