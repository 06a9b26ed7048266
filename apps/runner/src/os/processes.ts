import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { hasCode, listFolder } from './files.ts';

/** A pid is reused; together with its start time it is unique. */
export interface ProcessId {
  pid: number;
  start: string;
}

interface ProcessRow extends ProcessId {
  parent: number;
  /** The process group in the foreground of its terminal. */
  foreground: number;
}

const HAS_PROC = process.platform === 'linux';
const PS_DEADLINE_MS = 5000;

function readProc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}

function fromProc(pid: number): ProcessRow | undefined {
  const stat = readProc(pid, 'stat');
  // The name, in brackets, may itself hold spaces and brackets.
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (!fields?.[19] || fields[0] === 'Z') return undefined;
  return { pid, start: fields[19], parent: Number(fields[1]), foreground: Number(fields[5]) };
}

function ps(args: string[]): string[] {
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, timeout: PS_DEADLINE_MS, maxBuffer: 2 ** 26 };
  const { stdout, error } = spawnSync('/bin/ps', args, options);
  if (error) throw error;
  return stdout.toString().split('\n');
}

function fromPs(selection: string[]): ProcessRow[] {
  return ps([...selection, '-o', 'pid=,ppid=,tpgid=,stat=,lstart=']).flatMap((line) => {
    const [pid, parent, foreground, state, ...start] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), foreground: Number(foreground), start: start.join(' ') };
  });
}

/** Undefined for a process that has ended, whether or not its parent has collected it. */
export function findProcess(pid: number): ProcessRow | undefined {
  return HAS_PROC ? fromProc(pid) : fromPs(['-p', String(pid)])[0];
}

/** The name of its program's file, which Linux cuts at 15 bytes. */
export function programOf(pid: number): string | undefined {
  const name = HAS_PROC ? readProc(pid, 'comm') : ps(['-p', String(pid), '-o', 'comm='])[0];
  return (
    basename(
      Buffer.from(name ?? '', HAS_PROC ? 'latin1' : 'utf8')
        .toString()
        .trim(),
    ) || undefined
  );
}

export function listProcesses(): ProcessRow[] {
  if (!HAS_PROC) return fromPs(['-ax']);
  return listFolder('/proc').flatMap((name) => (/^\d+$/.test(name) && fromProc(Number(name))) || []);
}

/** The pids whose environment holds `assignment`, given as NAME=value. */
export function pidsWith(assignment: string, rows: ProcessRow[]): number[] {
  if (HAS_PROC) return rows.map(({ pid }) => pid).filter((pid) => readProc(pid, 'environ')?.includes(assignment));
  const lines = ps(['-axEww', '-o', 'pid=,command=']).filter((line) => line.includes(assignment));
  return lines.map((line) => Number.parseInt(line, 10));
}

export function identify(pid: number): ProcessId {
  return { pid, start: findProcess(pid)?.start ?? 'gone' };
}

export function isRunning({ pid, start }: ProcessId): boolean {
  return findProcess(pid)?.start === start;
}
