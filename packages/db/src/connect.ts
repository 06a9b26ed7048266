import postgres from 'postgres';
import { openFirst, parseDatabaseUrl } from './address.ts';

type Options = postgres.Options<Record<string, never>>;

/** Opens a pool and proves it with one query, so that a bad address fails here. */
export async function connect(url: string, { connection, ...pool }: Options): Promise<postgres.Sql> {
  const address = parseDatabaseUrl(url);
  const { host, port, user, password, database, options, keywords } = address;
  const { channel_binding, require_auth, sslnegotiation, target_session_attrs: wanted } = keywords;
  const checks = { channel_binding, require_auth, sslnegotiation, target_session_attrs: wanted?.replace(/^any$/, '') };
  return openFirst(address, async (ssl) => {
    const client = postgres({
      // As text, a host would be split at its colons.
      host: [host],
      port,
      user,
      password,
      database,
      ssl,
      connect_timeout: address.connectTimeoutSeconds,
      onnotice: false,
      connection: { ...(options && { options }), ...connection },
      ...(checks as Options),
      ...pool,
    });
    try {
      await client`select 1`;
      return client;
    } catch (error) {
      await client.end({ timeout: 0 });
      throw error;
    }
  });
}
