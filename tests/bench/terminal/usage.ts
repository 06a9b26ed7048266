import { readdirSync, readFileSync } from 'node:fs';

export const MB = 1e6;
export const WITHOUT_PROC =
  process.platform !== 'linux' && 'Memory and CPU time are read from /proc, so this needs Linux.';

const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

function megabytes(pids: number[], file: string, field: string): number {
  const pattern = new RegExp(`^${field}:\\s+(\\d+) kB`, 'm');
  return (
    (total(pids.map((pid) => Number(readFileSync(`/proc/${pid}/${file}`, 'utf8').match(pattern)?.[1]))) * 1024) / MB
  );
}

export const residentMb = (pids: number[]) => megabytes(pids, 'status', 'VmRSS');

/** A page that several processes share is divided among them. */
export const proportionalMb = (pids: number[]) => megabytes(pids, 'smaps_rollup', 'Pss');

/** Of every thread, from the scheduler's own count, since clock ticks are too coarse for an idle process. */
export function cpuMs(pids: number[]): number {
  const threads = pids.flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((id) => `/proc/${pid}/task/${id}`));
  return total(threads.map((thread) => Number.parseInt(readFileSync(`${thread}/schedstat`, 'utf8'), 10))) / 1e6;
}
