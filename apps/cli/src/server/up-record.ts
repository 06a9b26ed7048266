import { Failure, type LoggedIn } from '@farhand/protocol';
import { hasCode, readSettings, writeWithBackup } from '@farhand/runner/state';
import { z } from 'zod';
import { Client } from '../client/client.ts';
import { whoIs } from '../client/pair.ts';
import { serverPath } from './files.ts';

/** What `farhand up` remembers between starts. */
const UpRecord = z.object({
  /** The owner's API token. */
  token: z.string(),
  /** The runner that `up` paired, which tells its pairing from one made with another server. */
  runnerId: z.string().optional(),
  /** The one before it, which the pairing still has if `up` was killed between the two files. */
  previousRunnerId: z.string().optional(),
  /** Of the latest start, which may have ended. */
  pid: z.int().positive(),
  url: z.string(),
  previewUrl: z.string().optional(),
});
type UpRecord = z.infer<typeof UpRecord>;

export function readUpRecord(home: string): UpRecord | undefined {
  return readSettings(serverPath(home, 'up.json'), UpRecord, 'Delete it. `farhand up` makes it again.');
}

export function saveUpRecord(home: string, record: UpRecord): void {
  writeWithBackup(serverPath(home, 'up.json'), JSON.stringify(record));
}

/** For a login in this home: if it was to the home's own `up`, the next start must not take it for another server's. */
export async function noteLogin(home: string, { runnerId, token }: LoggedIn): Promise<void> {
  const [record, running] = [readUpRecord(home), await runningUp(home)];
  if (record && running && (await whoIs(new Client({ url: running.url, token }))))
    saveUpRecord(home, { ...record, runnerId });
}

/** A client of the `up` that is serving this home now, if one is. */
export async function runningUp(home: string): Promise<Client | undefined> {
  const record = readUpRecord(home);
  if (!record) return undefined;
  try {
    process.kill(record.pid, 0);
    const client = new Client(record);
    return (await whoIs(client)) && client;
  } catch (error) {
    if (error instanceof Failure || hasCode(error, 'ESRCH', 'EPERM')) return undefined;
    throw error;
  }
}
