import { once } from 'node:events';
import { connect } from 'node:net';

import { buildName } from '@farhand/protocol';
import { openSocket, TOO_OLD } from '@farhand/runner';
import { proxiedFetch, proxyFor } from '@farhand/runner/network';
import { type Pairing, readPairing } from '@farhand/runner/state';
import { Client } from '../client/client.ts';
import { linkReport } from '../daemon/link-state.ts';
import { ownBuild } from '../package/build.ts';
import { checkChatModel } from './chat-model.ts';
import { type Finding, fault, messageOf, ok, warning } from './finding.ts';

const DEADLINE_MS = 8000;
/** Timelines mix both clocks, and a message's age is judged across them. */
const MAX_SKEW_SECONDS = 30;

async function checkProxy({ url }: Pairing): Promise<Finding> {
  const proxy = proxyFor(url);
  if (!proxy) return ok('proxy', 'None is used for this server.');
  const port = Number(proxy.port) || (proxy.protocol === 'https:' ? 443 : 80);
  const socket = connect({ port, host: proxy.hostname.replace(/^\[|\]$/g, '') });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(DEADLINE_MS) });
    return ok('proxy', proxy.origin);
  } catch (error) {
    const fix = `Correct HTTPS_PROXY or HTTP_PROXY, or add ${new URL(url).hostname} to NO_PROXY.`;
    return fault('proxy', `Cannot reach ${proxy.origin} (${(error as NodeJS.ErrnoException).code}).`, fix);
  } finally {
    socket.destroy();
  }
}

async function checkHttp(client: Client): Promise<Finding> {
  try {
    const { user } = await client.call('GET /v1/me');
    // An older server lists its runners in another shape.
    await client.call('GET /v1/runners');
    return ok('http', `Signed in to ${client.url} as ${user.email}.`);
  } catch (error) {
    // A failure's first sentence is its cause, and the rest its remedy.
    const [detail = '', ...fix] = messageOf(error).split(/(?<=\.) /);
    return fault('http', detail, fix.join(' ') || "See the server's log.");
  }
}

async function checkClock(client: Client): Promise<Finding> {
  const response = await proxiedFetch(client.urlOf('GET /healthz'), { signal: AbortSignal.timeout(DEADLINE_MS) });
  const skew = Math.round((Date.now() - Date.parse(response.headers.get('date') ?? '')) / 1000);
  await response.body?.cancel();
  if (Math.abs(skew) <= MAX_SKEW_SECONDS) return ok('clock', `Within ${MAX_SKEW_SECONDS} s of the server's.`);
  if (Number.isNaN(skew)) return fault('clock', 'The server gave no time.', 'Let its proxy pass the Date header on.');
  const detail = `It is ${Math.abs(skew)} s ${skew > 0 ? 'ahead of' : 'behind'} the server's.`;
  return fault('clock', detail, 'Turn on automatic time on both machines.');
}

/** It uses the member's token and a route of its own: dialling the link would push the daemon off it. */
async function checkSocket(client: Client): Promise<Finding> {
  try {
    const socket = await openSocket(client.urlOf('GET /v1/ping/socket').href, client.token);
    const heard = once(socket, 'message', { signal: AbortSignal.timeout(DEADLINE_MS) });
    socket.resume();
    await heard.finally(() => socket.terminate());
    return ok('websocket', 'One opened, and carried a frame.');
  } catch (error) {
    const fix = 'Let every proxy on the way pass the Upgrade and Connection headers, over HTTP/1.1.';
    return fault('websocket', `HTTP works, but a WebSocket does not (${messageOf(error)}).`, fix);
  }
}

function ownVersion(): Finding {
  return ok('version', `Farhand ${buildName(ownBuild())}.`);
}

async function checkVersion(client: Client, { runnerId }: Pairing): Promise<Finding> {
  const own = buildName(ownBuild());
  const { upgrade } = (await client.list('GET /v1/runners')).find(({ id }) => id === runnerId) ?? {};
  if (!upgrade) return ownVersion();
  return warning('version', `The runner is behind the server. This copy is ${own}.`, 'Run `farhand upgrade`.');
}

/** Each check is made only if those that it depends on passed. */
export async function checkNetwork(home: string): Promise<Finding[]> {
  const pairing = readPairing(home);
  if (!pairing)
    return [fault('server', 'This machine is not paired.', 'Run `farhand up`, or `farhand login URL`.'), ownVersion()];
  const proxy = await checkProxy(pairing);
  if (proxy.state !== 'ok') return [proxy, ownVersion()];
  const client = new Client(pairing, DEADLINE_MS);
  const http = await checkHttp(client);
  if (http.state !== 'ok') return [proxy, http, ownVersion()];
  return [
    proxy,
    http,
    ...(await Promise.all([
      checkSocket(client),
      checkClock(client),
      checkVersion(client, pairing),
      checkChatModel(pairing),
    ])),
  ];
}

export async function checkRunner(home: string): Promise<Finding[]> {
  if (!readPairing(home)) return [];
  const { state, reason = '' } = linkReport(home) ?? {};
  if (state === 'online') return [ok('runner', 'It is running, and online.')];
  if (state === 'revoked') return [fault('runner', 'It was revoked.', 'Run `farhand login URL` to pair it again.')];
  if (reason.includes(TOO_OLD)) return [fault('runner', 'It is too old for the server.', 'Run `farhand upgrade`.')];
  if (state) return [fault('runner', `${reason}.`, 'It keeps redialling. Restart it if you have changed a variable.')];
  return [fault('runner', 'It is not running.', 'Run `farhand up`, `farhand runner` or `farhand runner install`.')];
}
