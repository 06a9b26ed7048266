import { Failure } from '@farhand/protocol';
import { connect } from './connect.ts';

export interface NodeLock {
  /** Takes the lock again, which matters after Postgres has restarted. */
  renew(): Promise<void>;
  release(): Promise<void>;
}

/** Long enough for Postgres to notice that a killed server's connection has gone. */
const WAIT_MS = 3000;
const LOCK_NOT_AVAILABLE = '55P03';

/** Runners' sockets and wake-ups live in one process, so a database has one server at a time. */
export async function lockNode(url: string): Promise<NodeLock> {
  const client = await connect(url, { max: 1, max_lifetime: null, connection: { lock_timeout: WAIT_MS } });
  const renew = async (): Promise<void> => {
    await client`select pg_advisory_lock(hashtext('farhand.node'))`;
  };
  const release = (): Promise<void> => client.end({ timeout: 1 });
  try {
    await renew();
    return { renew, release };
  } catch (cause) {
    await release();
    if ((cause as NodeJS.ErrnoException).code !== LOCK_NOT_AVAILABLE) throw cause;
    throw new Failure('conflict', 'Another Farhand server is using this database. Stop it first.', { cause });
  }
}
