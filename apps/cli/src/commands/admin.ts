import { once } from 'node:events';
import type { Operator } from '@farhand/api';
import { Failure, type Quotas } from '@farhand/protocol';
import type { Command } from 'commander';
import { openHome } from '../home.ts';
import { MIGRATIONS_DIR } from '../install.ts';
import { serverPath } from '../server/files.ts';
import { givenDatabaseUrl } from '../server/given-urls.ts';
import { runningUp } from '../server/up-record.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

/** The database of this home's server. `up` ignores DATABASE_URL, so while it runs this does too. */
async function serverDatabaseUrl(home: string): Promise<string> {
  const { findEmbeddedPostgres } = await import('@farhand/db/embedded');
  const given = (await runningUp(home)) ? undefined : givenDatabaseUrl();
  const url = given ?? (await findEmbeddedPostgres(serverPath(home, 'postgres')));
  if (url) return url;
  const remedy = 'Start `farhand server`, and give this command the same FARHAND_HOME or DATABASE_URL.';
  throw new Failure('unavailable', `No server is running in ${home}. ${remedy}`);
}

async function operate<Value>(work: (operator: Operator) => Promise<Value>): Promise<Value> {
  const databaseUrl = await serverDatabaseUrl(openHome());
  return (await import('@farhand/api')).asOperator(databaseUrl, MIGRATIONS_DIR, work);
}

function withToken(headline: string, token: string): string {
  const use = "Paste it on the console's sign-in page, or pair a machine with `farhand login URL --token -`.";
  return `${oneLine(headline)} shown only this once:\n\n  ${token}\n\n${use}`;
}

const ACCOUNT_OPTION = [
  '--account <id>',
  'where someone signed up with that address: the id of their account, or `new` to take the address from it',
] as const;

export function adminCommand(program: Command): void {
  const admin = program.command('admin').description("manage a server, with that server's environment");
  const command = (name: string, description: string): Command =>
    admin.command(name).description(description).option('--json', 'print JSON');

  command('create-org', "create an org, and print its owner's token")
    .argument('<name>', "the org's name")
    .requiredOption('--owner <email>', "its owner's email address")
    .option(...ACCOUNT_OPTION)
    .action(async (name: string, options: JsonOption & { owner: string; account?: string }) => {
      const org = await operate((operator) => operator.createOrg(name, options.owner, options.account));
      print(options, org, withToken(`Created ${name} (${org.orgId}). Its owner's token is`, org.token));
    });

  command('add-member', 'add someone to an org, and print their token')
    .argument('<org-id>')
    .requiredOption('--email <email>', 'their email address')
    .option('--role <role>', 'owner, admin, member or viewer', 'member')
    .option(...ACCOUNT_OPTION)
    .action(async (orgId: string, options: JsonOption & { email: string; role: string; account?: string }) => {
      const { userId, token } = await operate((operator) =>
        operator.addMember(orgId, options.email, options.role, options.account),
      );
      print(options, { userId, token }, withToken(`Added ${options.email}. Their token is`, token));
    });

  command('reset-password', "remove someone's password, sign their browsers out, and print a sign-in link for them")
    .argument('<email>')
    .action(async (email: string, options: JsonOption) => {
      const { publicUrl } = (await import('@farhand/api')).readServerConfig(process.env);
      const link = await operate((operator) => operator.resetPassword(email, publicUrl));
      print(
        options,
        link,
        `Give them this link. It works once, for a day, and they can then set a new password:\n\n  ${link.url}`,
      );
    });

  command('quota', "set an org's quotas, and print them")
    .argument('<org-id>')
    .option('--live-sessions <count>', 'the most sessions running at once', Number)
    .option('--runners <count>', 'the most paired machines', Number)
    .option('--members <count>', 'the most members', Number)
    .action(async (orgId: string, { json, ...changes }: JsonOption & Partial<Quotas>) => {
      const { quotas } = await operate((operator) => operator.setQuotas(orgId, changes));
      print(
        { json },
        quotas,
        `${quotas.liveSessions} live sessions, ${quotas.runners} runners, ${quotas.members} members.`,
      );
    });

  command('export-org', "print all of an org's data as JSON Lines, private sessions included")
    .argument('<org-id>')
    .action((orgId: string) =>
      operate(async (operator) => {
        for await (const record of operator.exportOrg(orgId)) {
          if (!process.stdout.write(`${JSON.stringify(record)}\n`)) await once(process.stdout, 'drain');
        }
      }),
    );
}
