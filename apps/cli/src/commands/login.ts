import { hostname } from 'node:os';
import { Failure } from '@farhand/protocol';
import { daemonPid, readPairing } from '@farhand/runner/state';
import type { Command } from 'commander';
import { refusePlainHttp, serverUrl } from '../client/address.ts';
import { Client } from '../client/client.ts';
import { logInByBrowser } from '../client/device-login.ts';
import { type LogIn, pair, withToken } from '../client/pair.ts';
import { unpair } from '../client/unpair.ts';
import { runnerInUse } from '../daemon/in-use.ts';
import { openHome } from '../home.ts';
import { noteLogin } from '../server/up-record.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';

const MAX_TOKEN_BYTES = 4096;

type Options = JsonOption & { token?: string; name?: string; allowHttp?: boolean };

async function readToken(given: string): Promise<string> {
  const token = (await valueOrStdin(given, MAX_TOKEN_BYTES)).trim();
  if (/^[!-~]+$/.test(token)) return token;
  const cause = token ? 'That is not a token: it has spaces or unusual characters.' : 'The token is empty.';
  throw new Failure('unauthorized', `${cause} Check it, or leave out --token to sign in with a browser.`);
}

async function login(address: string, options: Options): Promise<void> {
  const home = openHome();
  const url = serverUrl(address);
  if (!options.allowHttp) refusePlainHttp(url);
  const logIn: LogIn =
    options.token === undefined
      ? (machine) => logInByBrowser(url, machine)
      : withToken(new Client({ url, token: await readToken(options.token) }));
  const before = readPairing(home);

  const daemonRunning = daemonPid(home) !== undefined;
  const inUse = runnerInUse(before?.url);
  if (daemonRunning && url !== before?.url) throw inUse;
  const machine = { url, name: options.name, keepOnly: daemonRunning };
  const loggedIn = await pair(home, machine, logIn).catch((error: unknown) => {
    throw error instanceof Failure && error.code === 'conflict' ? inUse : error;
  });
  await noteLogin(home, loggedIn);
  if (before) await unpair(before, loggedIn);

  const { runnerId, name, orgName, email } = loggedIn;
  const kept = runnerId === before?.runnerId;
  const isNumbered = !kept && options.name === undefined && name !== hostname();
  const asks = !options.json && options.token !== '-' && process.stdin.isTTY && process.stderr.isTTY;
  const lines = [
    `Signed in to ${orgName} as ${email}. This machine is ${kept ? 'still' : 'now'} paired as ${name}.`,
    ...(isNumbered
      ? [`You have another machine named ${hostname()}. To rename this one, log in again with --name.`]
      : []),
    ...(before && !kept ? [`That replaces its pairing with ${before.url}.`] : []),
    ...(daemonRunning || asks ? [] : ['Next: `farhand repo add PATH`, then `farhand runner install`.']),
  ];
  print(options, { url, runnerId, name }, lines.map(oneLine).join('\n'));
  if (asks) await (await import('../service/next-steps.ts')).offerNextSteps(home);
}

export function loginCommand(program: Command): void {
  program
    .command('login')
    .description('sign in to a server, and pair this machine as a runner')
    .argument('<url>', "the server's address")
    .option('--token <token>', 'an API token in place of the browser, or - to read it from standard input')
    .option('--allow-http', 'accept plain HTTP to another machine')
    .option('--name <name>', "the machine's name, or its new one (default: its host name)")
    .option('--json', 'print JSON')
    .action(login);
}
