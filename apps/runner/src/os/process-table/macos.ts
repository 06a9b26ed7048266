import { pidExists } from '../signals.ts';
import type { SystemTools } from '../system-tools.ts';
import type { ProcessRow, ProcessTable } from './table.ts';

const PS = '/bin/ps';
const COLUMNS = ['-o', 'pid=,ppid=,tpgid=,stat=,lstart=,ucomm='];
const ROW = /^\s*(\d+)\s+(\d+)\s+(-?\d+)\s+([^Z\s]\S*)\s+((?:\S+\s+){4}\d+)\s*(.*)/;
/** macOS gives out its 99,999 pids in turn, so a pid that was in use this recently has not come round again. */
const SAME_PROCESS_MS = 20_000;

function parseRows(output: string): ProcessRow[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, foreground, , start, program = ''] = ROW.exec(line) ?? [];
    if (!start) return [];
    const numbers = { pid: Number(pid), parent: Number(parent), foreground: Number(foreground) };
    return { ...numbers, start: start.replace(/\s+/g, ' '), program: program.trim() };
  });
}

/** Only `ps` gives a start time. It is asked once for a process, which is then followed with a system call. */
export function macosTable(tools: SystemTools): ProcessTable {
  const seen = new Map<number, { start: string | undefined; at: number }>();

  function remember(rows: { pid: number; start: string | undefined }[]): void {
    const now = performance.now();
    for (const [pid, { at }] of seen) if (now - at > SAME_PROCESS_MS) seen.delete(pid);
    for (const { pid, start } of rows) seen.set(pid, { start, at: now });
  }

  function find(pid: number): ProcessRow | undefined {
    const [row] = parseRows(tools.runBlocking(PS, ['-p', String(pid), ...COLUMNS]));
    remember([{ pid, start: row?.start }]);
    return row;
  }

  return {
    find,
    isRunning({ pid, start }) {
      if (!pidExists(pid)) {
        seen.delete(pid);
        return false;
      }
      const known = seen.get(pid);
      if (!known || performance.now() - known.at > SAME_PROCESS_MS) return find(pid)?.start === start;
      known.at = performance.now();
      return known.start === start;
    },
    mayBeRunning: (pid) => pid > 0 && pidExists(pid),
    isInForeground: (pid) => tools.runBlocking(PS, ['-p', String(pid), '-o', 'stat=']).includes('+'),
    // `ps` joins them with spaces, which a value may hold too.
    environmentOf: () => undefined,
    async list() {
      const rows = parseRows(await tools.run(PS, ['-ax', ...COLUMNS]));
      remember(rows);
      return rows;
    },
    async pidsWith(assignment) {
      const lines = (await tools.run(PS, ['-axEww', '-o', 'pid=,command='])).split('\n');
      return lines.filter((line) => line.includes(assignment)).map((line) => Number.parseInt(line, 10));
    },
  };
}
