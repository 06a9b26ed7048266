import { Failure } from '@farhand/protocol';
import postgres from 'postgres';

const CONNECT_TIMEOUT_SECONDS = 5;

/** Opens a pool and proves it with one query, so that a bad address fails here, in one line. */
export async function connect(url: string, options: postgres.Options<Record<string, never>>): Promise<postgres.Sql> {
  if (!URL.canParse(url) || !/^postgres(ql)?:/i.test(url)) {
    throw new Failure(
      'invalid_request',
      'DATABASE_URL is not a Postgres URL. Use postgres://USER:PASSWORD@HOST:PORT/NAME.',
    );
  }
  const client = postgres(url, { connect_timeout: CONNECT_TIMEOUT_SECONDS, onnotice: false, ...options });
  try {
    await client`select 1`;
    return client;
  } catch (cause) {
    await client.end({ timeout: 0 });
    const { host, pathname } = new URL(url);
    const { message, code } = cause as NodeJS.ErrnoException;
    throw new Failure(
      'unavailable',
      `Cannot use the database at ${host}${pathname} (${message || code}). Check DATABASE_URL, and that Postgres is running.`,
      { cause },
    );
  }
}
