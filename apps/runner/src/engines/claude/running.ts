import { statSync } from 'node:fs';
import { ifPresent, readPart } from '../../os/files.ts';
import { parseEntry } from '../../transcripts/json.ts';
import type { EndedAt } from '../engine.ts';
import { processIn } from './process-file.ts';

/** A transcript that has kept still this long, and that no process names, is taken to have no writer. */
const RECENT_MS = 5 * 60 * 1000;
const TAIL_BYTES = 16 * 1024;

/** Claude Code writes its totals last, as it leaves a conversation. */
function wasClosed(file: string, size: number): boolean {
  const tail = readPart(file, Math.max(size - TAIL_BYTES, 0), TAIL_BYTES).trimEnd();
  return parseEntry(tail.slice(tail.lastIndexOf('\n') + 1))?.type === 'cost-state';
}

/** Null if that cannot be known, since some versions and modes write no process file. */
export function isRunning(
  configDir: string,
  { id, file }: { id: string; file: string },
  endedAt?: EndedAt,
): boolean | null {
  const alive = processIn(configDir, id);
  if (alive !== undefined) return alive;
  const written = ifPresent(() => statSync(file));
  if (!written || Date.now() - written.mtimeMs > RECENT_MS || wasClosed(file, written.size)) return false;
  return Math.floor(written.mtimeMs) <= (endedAt?.(id) ?? 0) ? false : null;
}
