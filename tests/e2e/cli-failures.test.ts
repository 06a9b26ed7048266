import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { findEmbeddedPostgres, freePort } from '@farhand/db/embedded';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { expectFailure } from '../support/cli.ts';
import { UpHome } from '../support/up.ts';

const scratch = new UpHome();
const closedPort = await freePort();
afterAll(() => scratch.close());

async function otherApp() {
  const server = createServer((_request, response) => response.end('<p>Hello</p>')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return String(server.address().port);
}

it.each([
  ['a missing folder', 'up nowhere', {}, /nowhere does not exist\. Give the path/],
  ['a missing engine', 'repo add . --engine claude', {}, /not installed|not on/i],
  ['an unknown repo', 'repo remove nothing', {}, /No repo here is called nothing/],
  ['a bad port', 'up', { FARHAND_PORT: 'eighty' }, /FARHAND_PORT is "eighty"\. Set it to/],
  ['a short secret', 'server', { FARHAND_SECRET: 'short' }, /FARHAND_SECRET is shorter.*openssl/],
  ['a bad log level', 'server', { FARHAND_LOG_LEVEL: 'loud' }, /FARHAND_LOG_LEVEL is "loud"/],
  ['another kind of database', 'server', { DATABASE_URL: 'mysql://127.0.0.1/app' }, /not a Postgres URL\. Set it/],
  ['an admin command with no server', 'admin create-org A --owner a@example.com', {}, /No server is running/],
  ['a runner that is not paired', 'runner', {}, /farhand login/],
  ['a client that is not signed in', 'ls', {}, /not signed in.*farhand login/],
  ['an empty token', 'login 127.0.0.1:1 --token -', {}, /token is empty.*--token/],
  ['an address that is not one', 'login ftp://127.0.0.1 --token t', {}, /not a server's address/],
  ['a mistyped command', 'serve', {}, /unknown command 'serve'.*Did you mean server.*--help/],
  ['a mistyped subcommand', 'runner sotp', {}, /--help/],
])('explains %s', async (_name, command, env, line) => {
  expectFailure(await scratch.cli(command.split(' '), env), line);
});

it('explains a busy port, and leaves no Postgres behind', async () => {
  const FARHAND_PORT = await otherApp();
  expectFailure(await scratch.cli(['up'], { FARHAND_PORT }), new RegExp(`${FARHAND_PORT}.*in use.*FARHAND_PORT`));
  expect(await findEmbeddedPostgres(join(scratch.home, 'server/postgres'))).toBeUndefined();
});

it.each(['server', 'admin create-org A --owner a@example.com'])(
  'explains an unreachable database to `%s`, without its password',
  async (command) => {
    const DATABASE_URL = `postgres://app:hunter2@127.0.0.1:${closedPort}/app`;
    const result = await scratch.cli(command.split(' '), { DATABASE_URL });
    expectFailure(result, new RegExp(`${closedPort}.*DATABASE_URL`));
    expect(result.stdout + result.stderr).not.toContain('hunter2');
  },
);

it('tells an unreachable server from one that is not Farhand', async () => {
  const login = (port) => scratch.cli(['login', `127.0.0.1:${port}`, '--token', 'any']);
  expectFailure(await login(closedPort), /Cannot reach the server.*ECONNREFUSED.*Check the address/);
  expectFailure(await login(await otherApp()), /did not answer as a Farhand server/);
});

it('explains a home that cannot be written', async () => {
  const FARHAND_HOME = join(scratch.dir, 'a-file');
  writeFileSync(FARHAND_HOME, '');
  expectFailure(await scratch.cli(['up'], { FARHAND_HOME }), /Cannot keep state in.*Set FARHAND_HOME/);
});
