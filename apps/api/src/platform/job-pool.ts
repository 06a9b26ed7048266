import { openFirst, parseDatabaseUrl } from '@farhand/db/address';
import pg from 'pg';

const CONNECTIONS = 4;

/** The job queue's library needs `pg`. This pool reaches the same database in the same way as the others. */
export async function openJobPool(databaseUrl: string, onError: (error: unknown) => void): Promise<pg.Pool> {
  const address = parseDatabaseUrl(databaseUrl);
  const { host, port, user, password, database, keywords } = address;
  const options = `${address.options} -c search_path=bullmq`;
  const negotiation = {
    enableChannelBinding: keywords.channel_binding !== 'disable',
    sslnegotiation: keywords.sslnegotiation as 'direct' | undefined,
  };
  return openFirst(address, async (tls) => {
    // `pg` hides the key of the object that it is given.
    const ssl = tls && { ...tls };
    const pool = new pg.Pool({ host, port, user, password, database, options, ssl, ...negotiation, max: CONNECTIONS });
    pool.on('error', onError).on('connect', (client) => client.on('error', onError));
    try {
      await pool.query('select 1');
      return pool;
    } catch (error) {
      await pool.end();
      throw error;
    }
  });
}
