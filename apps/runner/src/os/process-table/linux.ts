import { readFileSync } from 'node:fs';
import { hasCode, listFolder } from '../files.ts';
import type { ProcessRow, ProcessTable } from './table.ts';

function readProc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}

function find(pid: number): ProcessRow | undefined {
  const stat = readProc(pid, 'stat') ?? '';
  // The name, in brackets, may itself hold spaces and brackets.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  if (!fields[19] || fields[0] === 'Z') return undefined;
  const program = stat.slice(stat.indexOf('(') + 1, nameEnd);
  return { pid, start: fields[19], parent: Number(fields[1]), foreground: Number(fields[5]), program };
}

export function allPids(): number[] {
  return listFolder('/proc').map(Number).filter(Number.isInteger);
}

export const linuxTable: ProcessTable = {
  find,
  isRunning: ({ pid, start }) => find(pid)?.start === start,
  mayBeRunning(pid, procStart) {
    const found = find(pid);
    return found !== undefined && (!procStart || procStart === found.start);
  },
  isInForeground(pid) {
    const stat = readProc(pid, 'stat') ?? '';
    const [, , group, , , foreground] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return group !== undefined && group === foreground;
  },
  environmentOf(pid) {
    const assignments = readProc(pid, 'environ')?.split('\0').filter(Boolean);
    return assignments?.length ? Object.fromEntries(assignments.map((text) => text.split(/=(.*)/s))) : undefined;
  },
  list: async () => allPids().flatMap((pid) => find(pid) ?? []),
  pidsWith: async (assignment) => allPids().filter((pid) => readProc(pid, 'environ')?.includes(assignment)),
};
