import { setFlagsFromString } from 'node:v8';
import { readServerConfig, startServer } from '@farhand/api';
import { parseDatabaseUrl, placeOf } from '@farhand/db/address';
import { startEmbeddedPostgres } from '@farhand/db/embedded';
import { noteServerAddresses } from '@farhand/runner/state';
import type { Logger } from 'pino';
import { CONSOLE_DIR, MIGRATIONS_DIR } from '../install.ts';
import { ownPackage } from '../package/pack.ts';
import type { Steps } from '../terminal/steps.ts';
import { serverPath, serverSecret, wantsBundledPostgres } from './files.ts';

export type Serving = { url: string; localUrl: string; databaseUrl: string };
/** `env` overrides the process's own variables. */
type Setup = {
  home: string;
  databaseUrl?: string;
  redisUrl?: string;
  env?: NodeJS.ProcessEnv;
  log: Logger;
  steps?: Steps;
};

/** Its host and port may come from its parameters or from variables. Behind a Unix socket, it usually has that port too. */
function tcpUrlOf(databaseUrl: string | undefined): string[] {
  const address = databaseUrl && parseDatabaseUrl(databaseUrl);
  if (!address) return [];
  return [`postgres://${placeOf(address.host.startsWith('/') ? { ...address, host: 'localhost' } : address)}`];
}

/** Serves for as long as `work` takes. With no `databaseUrl` it runs the home's own Postgres, which stops last. */
export async function whileServing<Result>(
  { home, databaseUrl, redisUrl, env, log, steps }: Setup,
  work: (serving: Serving) => Promise<Result>,
): Promise<Result> {
  // Where memory is plentiful, V8 would let garbage grow to three times the memory that is in use.
  setFlagsFromString('--heap-growing-percent=130');
  const config = readServerConfig({ ...process.env, ...env });
  const secret = serverSecret(home);
  steps?.begin('Database');
  const own = { migrationsDir: MIGRATIONS_DIR, consoleDir: CONSOLE_DIR, ownPackage: ownPackage() };
  const database: { url: string; stop?(): Promise<void> } = databaseUrl
    ? { url: databaseUrl }
    : await startEmbeddedPostgres(serverPath(home, 'postgres'), wantsBundledPostgres() ? [] : undefined);
  try {
    steps?.begin('Server');
    const server = await startServer({ config, databaseUrl: database.url, redisUrl, secret, log, ...own });
    try {
      noteServerAddresses(home, server.localUrl, [...tcpUrlOf(databaseUrl), ...(redisUrl ? [redisUrl] : [])]);
      return await work({ url: server.url, localUrl: server.localUrl, databaseUrl: database.url });
    } finally {
      await server.stop();
    }
  } finally {
    await database.stop?.();
  }
}
