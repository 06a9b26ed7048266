import { existsSync, renameSync } from 'node:fs';

/** Moves a finished folder into place, so that a kill never leaves half of one. Of two that race, the first stays. */
export function publishFolder(finished: string, target: string): void {
  try {
    renameSync(finished, target);
  } catch (error) {
    if (!existsSync(target)) throw error;
  }
}
