import { Failure, isLoopbackUrl, type Session, shortId } from '@farhand/protocol';
import { addressOf, readPairing } from '@farhand/runner/state';
import { type Client, signedInClient } from '../client/client.ts';
import { mayPass } from '../client/outage.ts';
import { type SocketUser, stayConnected } from '../client/socket.ts';
import { findExisting } from '../client/target.ts';
import { stopRequested } from '../lifetime.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { Connections } from './connections.ts';
import { listenOnLoopback } from './listen.ts';
import { SERVER_AWAY, Tunnel } from './tunnel.ts';

const DIAGNOSIS_DEADLINE_MS = 5000;

interface Wanted extends JsonOption {
  target: string;
  port: number;
  /** Zero is any. */
  localPort: number;
}

async function requireOffered(client: Client, { id, runnerName }: Session, port: number): Promise<void> {
  const { items } = await client.call('GET /v1/sessions/{id}/ports', { id });
  if (items.some((item) => item.port === port)) return;
  if (isLoopbackUrl(client.url) && addressOf(client.url).port === port)
    throw new Failure('forbidden', `Port ${port} is Farhand's own, so it is never forwarded. Use ${client.url}.`);
  const offered = items.map(({ port, command }) => `${port} (${command ?? 'listed'})`).join(', ') || 'none';
  const cause = `Port ${port} is not open in the workspace of session ${shortId(id)}. Its ports: ${offered}.`;
  const remedy = `Start the server there, or name the session of the worktree that has it. If no session started it, and it is not Farhand's own, run \`farhand repo add PATH --ports ${port}\` on ${runnerName}.`;
  throw new Failure('not_found', `${cause} ${remedy}`);
}

/** Fails if connecting again would be refused. */
async function requireStillAllowed(client: Client, id: string, stopped: AbortSignal): Promise<void> {
  const lost = new Failure('forbidden', `Session ${shortId(id)} was deleted, or you may no longer drive it.`);
  try {
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(DIAGNOSIS_DEADLINE_MS)]);
    if ((await client.call('GET /v1/sessions/{id}', { id, signal })).access !== 'drive') throw lost;
  } catch (error) {
    if (!mayPass(error)) throw error instanceof Failure && error.code === 'not_found' ? lost : error;
  }
}

/** Runs until it is stopped, or until the member may no longer drive the session. */
export async function forward(home: string, { target, port, localPort, json }: Wanted): Promise<void> {
  const client = signedInClient(home);
  const session = await findExisting(client, target, 'latest', { forFolder: true });
  const { id, runnerId, runnerName } = session;
  await requireOffered(client, session, port);
  // The forward would take the port from its own server, and then connect to itself.
  if (localPort === port && runnerId === readPairing(home)?.runnerId) {
    const remedy = `Use localhost:${port} as it is, or choose another port with --local PORT.`;
    throw new Failure('conflict', `Session ${shortId(id)} runs on this machine. ${remedy}`);
  }

  const tunnel = new Tunnel();
  const connections = new Connections(tunnel);
  const listening = await listenOnLoopback(localPort, (socket) => void connections.accept(socket));
  const stop = new AbortController();
  void stopRequested().then(() => stop.abort());
  let isFirst = true;
  const user: SocketUser = {
    url: () => client.urlOf('GET /v1/sessions/{id}/forward', { id, query: { port } }),
    onOpen(socket) {
      const line = `Forwarding localhost:${listening.port} to port ${port} on ${runnerName}. Ctrl-C stops it.`;
      if (isFirst) print({ json }, { sessionId: id, port, localPort: listening.port }, oneLine(line));
      else connections.worksAgain('Connected to the server again.');
      isFirst = false;
      return tunnel.attach(socket);
    },
    async onBreak() {
      await requireStillAllowed(client, id, stop.signal);
      if (!stop.signal.aborted) connections.failing(SERVER_AWAY);
    },
  };
  try {
    await stayConnected(client, user, stop.signal);
  } finally {
    listening.close();
    connections.breakAll();
  }
}
