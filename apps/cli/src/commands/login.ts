import { hostname } from 'node:os';
import { Failure, Me } from '@farhand/protocol';
import { isLoopback } from '@farhand/runner/network';
import { daemonPid, readPairing, savePairing } from '@farhand/runner/state';
import type { Command } from 'commander';
import { serverUrl } from '../client/address.ts';
import { Client } from '../client/client.ts';
import { tokenFromBrowser } from '../client/device-login.ts';
import { keptPairing, newPairing } from '../client/pair.ts';
import { openHome } from '../home.ts';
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

function refusePlainHttp(url: string): void {
  if (url.startsWith('https:') || isLoopback(url)) return;
  const cause = `${url} is plain HTTP, so anyone on the way could run commands on this machine.`;
  throw new Failure('invalid_request', `${cause} Use https://, or pass --allow-http on a network that you trust.`);
}

async function login(address: string, options: Options): Promise<void> {
  const home = openHome();
  const url = serverUrl(address);
  if (!options.allowHttp) refusePlainHttp(url);
  const token = await (options.token === undefined
    ? tokenFromBrowser(url, options.name ?? hostname())
    : readToken(options.token));
  const client = new Client({ url, token });
  const me = await client.get('/v1/me', Me);
  const before = readPairing(home);
  const kept = await keptPairing(client, me, before);

  const daemonRunning = daemonPid(home) !== undefined;
  if (daemonRunning && (!kept || kept.url !== before?.url)) {
    const remedy = 'Run `farhand runner stop` first, or set FARHAND_HOME to another folder to keep both.';
    throw new Failure('conflict', `This machine's runner is running for ${before?.url}. ${remedy}`);
  }
  const pairing = kept ?? (await newPairing(client, options.name));
  savePairing(home, { ...pairing, ownTokenId: options.token === undefined ? me.tokenId : undefined });

  const { runnerId, name } = pairing;
  const lines = [
    `Signed in to ${me.org.name} as ${me.user.email}. This machine is ${kept ? 'still' : 'now'} paired as ${name}.`,
    ...(before && !kept ? [`That replaces its pairing with ${before.url}.`] : []),
    ...(daemonRunning ? [] : ['Next: `farhand repo add PATH`, then `farhand runner install`.']),
  ];
  print(options, { url, runnerId, name }, lines.map(oneLine).join('\n'));
}

export function loginCommand(program: Command): void {
  program
    .command('login')
    .description('sign in to a server, and pair this machine as a runner')
    .argument('<url>', "the server's address")
    .option('--token <token>', 'an API token in place of the browser, or - to read it from standard input')
    .option('--allow-http', 'accept plain HTTP to another machine')
    .option('--name <name>', "the machine's name when it is first paired (default: its host name)")
    .option('--json', 'print JSON')
    .action(login);
}
