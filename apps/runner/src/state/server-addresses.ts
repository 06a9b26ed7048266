import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ifPresent, listFolder, replaceFile, unlessDiskFull } from '../os/files.ts';
import { identify, isRunning } from '../os/processes.ts';
import { readJson } from './read-settings.ts';

const DEFAULT_PORTS: Record<string, number> = {
  http: 80,
  https: 443,
  postgres: 5432,
  postgresql: 5432,
  redis: 6379,
  rediss: 6379,
};
const POSTMASTER_PORT_LINE = 3;

const Address = z.object({ host: z.string(), port: z.int() });
export type Address = z.infer<typeof Address>;

const ServerNote = z.object({
  process: z.object({ pid: z.int(), start: z.string() }),
  port: z.int(),
  /** Its Postgres and its Redis, which go on listening when it has stopped. */
  stores: z.array(Address),
});

export function addressOf(url: string): Address {
  const { protocol, hostname, port } = new URL(url);
  const host = hostname.replace(/^\[|\]$/g, '') || 'localhost';
  return { host, port: Number(port) || (DEFAULT_PORTS[protocol.slice(0, -1)] ?? 0) };
}

/** A file each, since several nodes may share a home. */
function readNotes(home: string): { path: string; note: z.infer<typeof ServerNote> | undefined }[] {
  const folder = join(home, 'server', 'addresses');
  const paths = listFolder(folder).flatMap((name) => (name.endsWith('.json') ? join(folder, name) : []));
  return paths.map((path) => ({ path, note: readJson(path, ServerNote) }));
}

/** Tells this home's runner where the server in this process listens, and which stores it uses. No password is kept. */
export function noteServerAddresses(home: string, localUrl: string, storeUrls: string[]): void {
  const note = { process: identify(process.pid), port: addressOf(localUrl).port, stores: storeUrls.map(addressOf) };
  const own = join(home, 'server', 'addresses', `${note.port}.json`);
  if (!unlessDiskFull(() => replaceFile(own, JSON.stringify(note)))) return;
  for (const { path, note } of readNotes(home)) if (!note || !isRunning(note.process)) rmSync(path, { force: true });
}

/** The hosts on which a server of this home, or one of its stores, has this port. */
export function serverHostsWith(home: string, port: number): string[] {
  const postmaster = ifPresent(() => readFileSync(join(home, 'server', 'postgres', 'data', 'postmaster.pid'), 'utf8'));
  const notes = readNotes(home).flatMap(({ note }) => note ?? []);
  const isHere =
    Number(postmaster?.split('\n')[POSTMASTER_PORT_LINE]) === port ||
    notes.some((note) => note.port === port && isRunning(note.process));
  const stores = notes.flatMap((note) => note.stores).filter((store) => store.port === port);
  return [...(isHere ? ['localhost'] : []), ...stores.map(({ host }) => host)];
}
