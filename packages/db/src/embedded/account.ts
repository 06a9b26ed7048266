import { execFileSync, spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { Failure } from '@farhand/protocol';

/** Who Postgres runs as. It is empty, meaning this process's own user, unless that is root. */
export type Account = { uid?: number; gid?: number };

/** Postgres refuses root, so root lends it an unprivileged account: the one that owns the data, if any does. */
export function postgresAccount(dataDir: string): Account {
  if (process.getuid?.() !== 0) return {};
  const owner = statSync(dataDir, { throwIfNoEntry: false });
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };

  const name = ['postgres', 'nobody'].find((candidate) => spawnSync('id', [candidate]).status === 0);
  if (!name || process.platform !== 'linux') {
    throw new Failure('unavailable', 'Postgres cannot run as root here. Run Farhand as an ordinary user.');
  }
  const id = (flag: string): number => Number(execFileSync('id', [flag, name], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** Gives a folder to the account. A home that root copied or restored has lost its owner. */
export function giveTo(dir: string, { uid, gid }: Account): void {
  if (uid !== undefined && statSync(dir).uid !== uid) execFileSync('chown', ['-R', `${uid}:${gid}`, dir]);
}
