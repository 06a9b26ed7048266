import { createHash } from 'node:crypto';
import { Failure } from '@farhand/protocol';
import { connect } from './connect.ts';

/** What a node holds in Postgres for as long as it lives. A killed node's locks go with its connection. */
export interface NodeLock {
  /** The same for nodes with the same database and secret, and for no others. */
  installation: string;
  /** Takes the lock again, which matters after Postgres has restarted. */
  renew(): Promise<void>;
  /** True unless another node has this name. */
  claim(name: string): Promise<boolean>;
  unclaim(name: string): Promise<void>;
  release(): Promise<void>;
}

/** Long enough for Postgres to notice that a killed server's connection has gone. */
const WAIT_MS = 3000;
const LOCK_NOT_AVAILABLE = '55P03';
/** The first half of the advisory lock whose second half stands for a node's secret. */
const SECRET_LOCKS = 0x66617268;

/** Without Redis, links and wake-ups live in one process, so such a node has its database to itself. */
export async function lockNode(
  url: string,
  { secret, shared }: { secret: string; shared: boolean },
): Promise<NodeLock> {
  const client = await connect(url, { max: 1, max_lifetime: null, connection: { lock_timeout: WAIT_MS } });
  const release = (): Promise<void> => client.end({ timeout: 1 });
  try {
    const [database] = await client`select current_database() as name`;
    const digest = createHash('sha256').update(`${database?.name}\0${secret}`).digest();
    const secretKey = digest.readUIntBE(0, 3);
    const renew = async (): Promise<void> => {
      await client`select ${client(shared ? 'pg_advisory_lock_shared' : 'pg_advisory_lock')}(hashtext('farhand.node')),
        pg_advisory_lock_shared(${SECRET_LOCKS}::int, ${secretKey}::int)`;
    };
    await renew();
    const mismatched = await client`select from pg_locks
      where locktype = 'advisory' and classid = ${SECRET_LOCKS} and objsubid = 2 and objid <> ${secretKey}
        and database = (select oid from pg_database where datname = current_database())`;
    if (shared && mismatched.length > 0) {
      throw new Failure(
        'conflict',
        'Another node of this database has a different secret. Give all the same FARHAND_SECRET.',
      );
    }
    return {
      installation: digest.toString('hex', 0, 6),
      renew,
      claim: async (name) => (await client`select pg_try_advisory_lock(hashtextextended(${name}, 0)) as won`)[0]?.won,
      unclaim: async (name) => void (await client`select pg_advisory_unlock(hashtextextended(${name}, 0))`),
      release,
    };
  } catch (cause) {
    await release();
    if ((cause as NodeJS.ErrnoException).code !== LOCK_NOT_AVAILABLE) throw cause;
    const remedy = 'Stop it first, or give every node the same REDIS_URL.';
    throw new Failure('conflict', `Another Farhand server is using this database. ${remedy}`, { cause });
  }
}
