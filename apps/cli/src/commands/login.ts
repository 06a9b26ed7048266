import { Failure, Me } from '@farhand/protocol';
import { daemonPid, readPairing, savePairing } from '@farhand/runner/state';
import type { Command } from 'commander';
import { Client } from '../client/client.ts';
import { keptPairing, newPairing } from '../client/pair.ts';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';

const MAX_TOKEN_BYTES = 4096;

type Options = JsonOption & { token?: string; name?: string };

/** A bare host is HTTPS, unless it is this machine. */
function serverUrl(typed: string): string {
  const address = typed.trim();
  const scheme = /^(localhost|127\.|\[::1\])/i.test(address) ? 'http' : 'https';
  const url = URL.parse(address.includes('://') ? address : `${scheme}://${address}`);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new Failure('invalid_request', `"${address}" is not a server's address. Give one like https://example.com.`);
  }
  return url.origin + url.pathname.replace(/(\/sign-in)?\/*$/, '');
}

async function readToken(given: string | undefined): Promise<string> {
  const token = (await valueOrStdin(given ?? '', MAX_TOKEN_BYTES)).trim();
  if (/^[!-~]+$/.test(token)) return token;
  const cause = token ? 'That is not a token: it has spaces or unusual characters.' : 'Signing in needs a token.';
  throw new Failure('unauthorized', `${cause} Pass the one from \`farhand admin create-org\` with --token.`);
}

async function login(address: string, options: Options): Promise<void> {
  const home = openHome();
  const client = new Client({ url: serverUrl(address), token: await readToken(options.token) });
  const me = await client.get('/v1/me', Me);
  const before = readPairing(home);
  const kept = await keptPairing(client, me, before);

  const daemonRunning = daemonPid(home) !== undefined;
  if (daemonRunning && (!kept || kept.url !== before?.url)) {
    const remedy = 'Run `farhand runner stop` first, or set FARHAND_HOME to another folder to keep both.';
    throw new Failure('conflict', `This machine's runner is running for ${before?.url}. ${remedy}`);
  }
  const pairing = kept ?? (await newPairing(client, options.name));
  savePairing(home, pairing);

  const { url, runnerId, name } = pairing;
  const lines = [
    `Signed in to ${me.org.name} as ${me.user.email}. This machine is ${kept ? 'still' : 'now'} paired as ${name}.`,
    ...(before && !kept ? [`That replaces its pairing with ${before.url}.`] : []),
    ...(daemonRunning ? [] : ['Next: `farhand repo add PATH`, then `farhand runner`.']),
  ];
  print(options, { url, runnerId, name }, lines.map(oneLine).join('\n'));
}

export function loginCommand(program: Command): void {
  program
    .command('login')
    .description('sign in to a server, and pair this machine as a runner')
    .argument('<url>', "the server's address")
    .option('--token <token>', 'an API token, or - to read it from standard input')
    .option('--name <name>', "the machine's name when it is first paired (default: its host name)")
    .option('--json', 'print JSON')
    .action(login);
}
