import { Failure } from '@farhand/protocol';
import type { Command } from 'commander';
import { openHome } from '../home.ts';
import { MIGRATIONS_DIR } from '../install.ts';
import { givenDatabaseUrl, serverPath } from '../server/files.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { runningUp } from '../up/record.ts';

/** The database of this home's server. `up` ignores DATABASE_URL, so while it runs this does too. */
async function serverDatabaseUrl(home: string): Promise<string> {
  const { findEmbeddedPostgres } = await import('@farhand/db/embedded');
  const given = (await runningUp(home)) ? undefined : givenDatabaseUrl();
  const url = given ?? (await findEmbeddedPostgres(serverPath(home, 'postgres')));
  if (url) return url;
  const remedy = 'Start `farhand server`, and give this command the same FARHAND_HOME or DATABASE_URL.';
  throw new Failure('unavailable', `No server is running in ${home}. ${remedy}`);
}

export function adminCommand(program: Command): void {
  program
    .command('admin')
    .description("manage a server, with that server's environment")
    .command('create-org')
    .description("create an org, and print its owner's token")
    .argument('<name>', "the org's name")
    .requiredOption('--owner <email>', "its owner's email address")
    .option('--json', 'print JSON')
    .action(async (name: string, options: JsonOption & { owner: string }) => {
      const databaseUrl = await serverDatabaseUrl(openHome());
      const { createOrg } = await import('@farhand/api');
      const org = await createOrg({ databaseUrl, migrationsDir: MIGRATIONS_DIR, name, ownerEmail: options.owner });
      const lines = [
        `Created ${oneLine(name)} (${org.orgId}). Its owner's token is shown only this once:`,
        `\n  ${org.token}\n`,
        "Paste it on the console's sign-in page, or pair a machine with `farhand login URL --token -`.",
      ];
      print(options, org, lines.join('\n'));
    });
}
