import type { Command } from 'commander';
import { openHome } from '../home.ts';
import { stopRequested } from '../lifetime.ts';
import { noteServerConnections } from '../server/connections.ts';
import { givenDatabaseUrl, givenRedisUrl } from '../server/given-urls.ts';

export function serverCommand(program: Command): void {
  program
    .command('server')
    .description('run the server and the console alone, logging JSON to standard output')
    .action(async () => {
      const stopped = stopRequested();
      const [{ whileServing }, { openLog }] = await Promise.all([import('../server/serve.ts'), import('../log.ts')]);
      const log = openLog();
      const setup = { home: openHome(), databaseUrl: givenDatabaseUrl(), redisUrl: givenRedisUrl(), log };
      noteServerConnections(setup.home);
      await whileServing(setup, async ({ url, localUrl }) => {
        log.info({ url, localUrl }, `Farhand is serving at ${url}`);
        await stopped;
      });
      log.info('Farhand has stopped');
    });
}
