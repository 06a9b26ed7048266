import { open, readdir, readFile, readlink } from 'node:fs/promises';
import { SocketAddress } from 'node:net';
import { endianness } from 'node:os';
import pLimit from 'p-limit';
import { SESSION_VARIABLE } from '../end-tree.ts';
import { hasCode } from '../files.ts';
import type { Listener, RunningProcess, System } from './system.ts';

const LISTEN = '0A';
const READ_BYTES = 64 * 1024;
const SESSION_MARK = new RegExp(`(?:^|\0)${SESSION_VARIABLE}=([^\0]*)`);
/** Node has four threads for files, and the rest of the daemon needs some. */
const limit = pLimit(2);

/** Processes and their descriptors come and go, and other users' are closed to us. */
function unlessHidden(error: unknown): undefined {
  if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
  throw error;
}

const read = (path: string): Promise<string | undefined> => readFile(path, 'utf8').catch(unlessHidden);

/** The kernel prints an address as 32-bit numbers in the processor's byte order. */
function parseAddress(hex: string): string {
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  if (bytes.length === 4) return bytes.join('.');
  const groups = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  // Java listens on IPv4 addresses with IPv6 sockets.
  return new SocketAddress({ address: groups, family: 'ipv6' }).address.replace(/^::ffff:(?=.*\.)/, '');
}

/** Listeners come first, so the connections after them, which may be many thousands, are not read. */
async function readTable(path: string): Promise<Listener[]> {
  const file = await open(path).catch(unlessHidden);
  if (!file) return [];
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const listeners: Listener[] = [];
  try {
    for (let rest = '', isPast = false; !isPast; ) {
      const { bytesRead } = await file.read(buffer, 0, READ_BYTES, null);
      if (bytesRead === 0) break;
      const lines = (rest + buffer.toString('latin1', 0, bytesRead)).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines) {
        const [, local, , state, , , , , , id] = line.trim().split(/\s+/);
        const [address, port] = local?.split(':') ?? [];
        if (!address || !port || !id) continue;
        if (state === LISTEN) listeners.push({ id, address: parseAddress(address), port: Number.parseInt(port, 16) });
        else isPast = true;
      }
    }
    return listeners;
  } finally {
    await file.close();
  }
}

async function readProcess(pid: number): Promise<RunningProcess[]> {
  const stat = await read(`/proc/${pid}/stat`);
  if (!stat) return [];
  // The name, in brackets, may itself hold spaces and brackets.
  const parent = Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[1]);
  return [{ pid, parent, sessionId: (await read(`/proc/${pid}/environ`))?.match(SESSION_MARK)?.[1] }];
}

async function readSockets(pid: number): Promise<[number, string[]]> {
  const ids: string[] = [];
  for (const name of (await readdir(`/proc/${pid}/fd`).catch(unlessHidden)) ?? []) {
    const id = (await readlink(`/proc/${pid}/fd/${name}`).catch(unlessHidden))?.match(/^socket:\[(\d+)\]$/)?.[1];
    if (id) ids.push(id);
  }
  return [pid, ids];
}

export const linux: System = {
  listeners: async () => (await Promise.all(['/proc/net/tcp', '/proc/net/tcp6'].map(readTable))).flat(),
  async processes() {
    const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger);
    return (await Promise.all(pids.map((pid) => limit(readProcess, pid)))).flat();
  },
  socketsOf: async (pids) => new Map(await Promise.all(pids.map((pid) => limit(readSockets, pid)))),
  commandLine: async (pid) => (await read(`/proc/${pid}/cmdline`))?.split('\0').filter(Boolean) ?? [],
};
