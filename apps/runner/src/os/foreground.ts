import { byPlatform } from './platform.ts';
import type { ProcessRow, ProcessTable } from './process-table/table.ts';
import { processes } from './processes.ts';
import { pidExists } from './signals.ts';

/** A shell starts a job a moment after the key that asks for it. */
const SETTLE_MS = 500;

/** Who reads the keys of a shell's terminal. */
export type Foreground = { holder: 'shell' | 'unknown' } | { holder: 'job'; program: string | undefined };

/** What the terminal's host knows at no cost. */
export interface ForegroundSigns {
  /** The program of the process that leads the foreground group. */
  name: string | undefined;
  /** When input last went in. Undefined while a line is half typed. */
  inputAt: number | undefined;
}

export type ForegroundReader = (signs: ForegroundSigns) => Promise<Foreground>;

function foregroundIn(rows: ProcessRow[], shellPid: number): Foreground {
  const group = rows.find(({ pid }) => pid === shellPid)?.foreground ?? 0;
  if (group <= 0) return { holder: 'unknown' };
  if (group === shellPid) return { holder: 'shell' };
  // The first command of a pipeline gives the job its id, and may have ended while the last still reads keys.
  const running = rows.find(({ pid }) => pid === group) ?? rows.findLast(({ parent }) => parent === shellPid);
  return { holder: 'job', program: running?.program || undefined };
}

function linuxForeground(table: ProcessTable, shellPid: number): ForegroundReader {
  return async () => {
    const shell = table.find(shellPid);
    if (!shell) return { holder: 'unknown' };
    const leader = table.find(shell.foreground);
    return foregroundIn(leader ? [shell, leader] : await table.list(), shellPid);
  };
}

/** Runs `ps` only when the signs have changed. A name alone does not tell, since a job may be the shell's own program. */
export function macosForeground(table: ProcessTable, shellPid: number): ForegroundReader {
  /** The programs that have had the terminal since the shell last did. A loop goes through them again and again. */
  const jobNames = new Set<string>();
  let last: (ForegroundSigns & { found: Foreground; group: number; settleAt: number }) | undefined;

  return async ({ name, inputAt = last?.inputAt }) => {
    if (name && jobNames.has(name)) {
      last = undefined;
      return { holder: 'job', program: name };
    }
    const jobEnded = last?.found.holder === 'job' && !pidExists(-last.group);
    const changed = jobEnded || last?.name !== name || last?.inputAt !== inputAt;
    if (last && !changed && performance.now() < last.settleAt) return last.found;

    const rows = await table.list();
    const [shell, found] = [rows.find(({ pid }) => pid === shellPid), foregroundIn(rows, shellPid)];
    if (found.holder !== 'job') jobNames.clear();
    else if (name && name !== shell?.program) jobNames.add(name);
    const settleAt = changed || !last ? performance.now() + SETTLE_MS : Number.POSITIVE_INFINITY;
    last = { name, inputAt, found, group: shell?.foreground ?? 0, settleAt };
    return found;
  };
}

/** Follows one shell. */
export function foregroundReader(shellPid: number): ForegroundReader {
  return byPlatform({ linux: linuxForeground, macos: macosForeground })(processes, shellPid);
}
