import { execFile } from 'node:child_process';
import { SESSION_VARIABLE } from '../end-tree.ts';
import type { Listener, RunningProcess, System } from './system.ts';

const DEADLINE_MS = 5000;
const SESSION_MARK = new RegExp(` ${SESSION_VARIABLE}=(\\S+)`, 'g');
/** Numbers and no names, no calls that may block, no warnings, and one field to a line. */
const LSOF_ARGUMENTS = ['-nPbw', '-iTCP', '-sTCP:LISTEN', '-Fpftdn'];

function run(program: string, args: string[]): Promise<string> {
  const options = { env: { LC_ALL: 'C' }, timeout: DEADLINE_MS, maxBuffer: 2 ** 26 };
  return new Promise((resolve, reject) => {
    // Both programs exit with 1 if they find nothing.
    execFile(program, args, options, (error, stdout) => (error && error.code !== 1 ? reject(error) : resolve(stdout)));
  });
}

/** A socket appears once for each process that has it open. */
export function parseLsof(output: string): (Listener & { pid: number })[] {
  const fields = new Map<string, string>();
  return output.split('\n').flatMap((line) => {
    fields.set(line.charAt(0), line.slice(1));
    const [, host, port] = line.match(/^n\[?(.+?)\]?:(\d+)$/) ?? [];
    if (!host) return [];
    const wildcard = fields.get('t') === 'IPv6' ? '::' : '0.0.0.0';
    const address = host === '*' ? wildcard : host.replace(/^::(ffff:)?(?=\d+\.)/, '');
    // The device is the socket's place in the kernel's memory, which a later socket may get.
    const pid = Number(fields.get('p'));
    return { id: `${pid} ${fields.get('d')} ${address} ${port}`, address, port: Number(port), pid };
  });
}

/** `ps -E` prints the environment after the arguments. */
export function parsePs(output: string): RunningProcess[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent] = line.match(/^\s*(\d+)\s+(\d+)\s/) ?? [];
    const sessionId = [...line.matchAll(SESSION_MARK)].at(-1)?.[1];
    return pid ? { pid: Number(pid), parent: Number(parent), sessionId } : [];
  });
}

const listeners = async (): Promise<ReturnType<typeof parseLsof>> =>
  parseLsof(await run('/usr/sbin/lsof', LSOF_ARGUMENTS));

/** It sees only this user's sockets. */
export const macos: System = {
  listeners,
  processes: async () => parsePs(await run('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,command='])),
  async socketsOf(pids) {
    const all = await listeners();
    return new Map(pids.map((pid) => [pid, all.filter((each) => each.pid === pid).map(({ id }) => id)]));
  },
  commandLine: async (pid) =>
    (await run('/bin/ps', ['-ww', '-p', String(pid), '-o', 'command='])).split(/\s+/).filter(Boolean),
};
