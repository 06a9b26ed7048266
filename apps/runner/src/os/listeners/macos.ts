import { SESSION_VARIABLE } from '../end-tree.ts';
import type { SystemTools } from '../system-tools.ts';
import type { Listener, RunningProcess, System } from './system.ts';

const SESSION_MARK = new RegExp(` ${SESSION_VARIABLE}=(\\S+)`, 'g');
/** Numbers and no names, no calls that may block, no warnings, and one field to a line. */
const LSOF_ARGUMENTS = ['-nPbw', '-iTCP', '-sTCP:LISTEN', '-Fpftdn'];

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

/** The rows of the sockets that listen. Each names its process, in columns that differ between versions of macOS. */
function listeningRows(netstat: string): string {
  return (netstat.match(/^.* LISTEN .*$/gm) ?? []).sort().join('\n');
}

/**
 * It sees only this user's sockets. `lsof` goes through every descriptor of every process, so it runs only when
 * `netstat`, which reads one table of the kernel's, shows a change.
 */
export function macosSystem({ run }: SystemTools): System {
  let last: { rows: string; sockets: ReturnType<typeof parseLsof>; commands: Map<number, string[]> } | undefined;

  async function listeners(): Promise<ReturnType<typeof parseLsof>> {
    const rows = listeningRows(await run('/usr/sbin/netstat', ['-anv', '-p', 'tcp']));
    // No rows at all may mean that they are hidden from this process.
    if (rows && rows === last?.rows) return last.sockets;
    const sockets = parseLsof(await run('/usr/sbin/lsof', LSOF_ARGUMENTS));
    last = { rows, sockets, commands: new Map() };
    return sockets;
  }

  return {
    listeners,
    processes: async () => parsePs(await run('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,command='])),
    async socketsOf(pids) {
      const all = await listeners();
      return new Map(pids.map((pid) => [pid, all.filter((each) => each.pid === pid).map(({ id }) => id)]));
    },
    async commandLine(pid) {
      const known = last?.commands;
      const words =
        known?.get(pid) ?? (await run('/bin/ps', ['-ww', '-p', String(pid), '-o', 'command='])).match(/\S+/g) ?? [];
      known?.set(pid, words);
      return words;
    },
  };
}
