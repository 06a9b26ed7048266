import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { LINK_VERSION, LinkPeer, type NewEvent, RUNNER_METHODS, SERVER_METHODS } from '@farhand/protocol';
import { WebSocket } from 'ws';
import { SUPPORTS_ALL } from '../../../apps/runner/src/engines/supports.ts';
import { GREETING_DEADLINE_MS } from '../../../apps/runner/src/link/connection.ts';
import { TurnedAway } from '../../../apps/runner/src/link/dial.ts';
import { HANDSHAKE_DEADLINE_MS } from '../../../apps/runner/src/link/open-socket.ts';

export type Identity = { runnerId: string; secret: string; sessionId: string };

const INVENTORY = {
  repos: ['app', 'site', 'tools'].map((name) => ({ path: `/code/${name}`, name, engine: 'claude', choices: {} })),
  engines: ['claude', 'codex', 'gemini', 'shell'].map((name) => ({
    name,
    label: name,
    agent: name !== 'shell',
    installed: true,
    supports: SUPPORTS_ALL,
  })),
};

/** The runner's own request, without `fetch`, which for 10,000 runners would take more of the machine than the server. */
async function fetchToken(url: string, { runnerId, secret }: Identity): Promise<string> {
  const headers = { 'content-type': 'application/json', connection: 'close' };
  const asking = request(`${url}/v1/link/token`, { method: 'POST', headers });
  const deadline = setTimeout(() => asking.destroy(new Error('no answer')), HANDSHAKE_DEADLINE_MS);
  try {
    const [response] = await once(asking.end(JSON.stringify({ runnerId, secret })), 'response');
    const body = await text(response);
    if (response.statusCode === 429) throw new TurnedAway(Number(response.headers['retry-after']));
    if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
    return JSON.parse(body).token;
  } finally {
    clearTimeout(deadline);
  }
}

/** One link of a runner with one idle session: token, socket, greeting, status, and then beats. */
export async function connectRunner(url: string, identity: Identity) {
  const { sessionId } = identity;
  const socket = new WebSocket(`${url}/v1/link`, {
    headers: { authorization: `Bearer ${await fetchToken(url, identity)}` },
    handshakeTimeout: HANDSHAKE_DEADLINE_MS,
    perMessageDeflate: false,
  });
  await once(socket, 'open');
  const cut = () => socket.terminate();
  const peer = new LinkPeer({
    serves: RUNNER_METHODS,
    calls: SERVER_METHODS,
    handlers: {} as never,
    send: (data) => socket.send(data),
    onViewerFrame() {},
    onStreamFrame() {},
    onSilence: cut,
    onError: console.error,
  });
  socket.on('message', (data) => peer.receive(data.toString())).on('error', cut);
  const closed = new Promise<[number, string]>((resolve) =>
    socket.on('close', (code, reason) => resolve([code, reason.toString()])),
  ).finally(() => peer.close());
  try {
    const hello = { ...INVENTORY, linkVersion: LINK_VERSION, version: '0.1.0', sessions: [sessionId] };
    await peer.request('hello', hello, GREETING_DEADLINE_MS);
    await peer.request('session.status', { sessionId, activity: 'idle', hold: null, branch: 'main' });
  } catch (error) {
    cut();
    throw error;
  }
  let offset = 0;
  const append = (events: NewEvent[]) =>
    peer.request('events.append', { sessionId, events, cursors: { transcript: { offset: ++offset } } });
  return { peer, append, cut, closed };
}
