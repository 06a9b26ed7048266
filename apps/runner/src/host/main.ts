import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify } from '../os/processes.ts';
import { ChangeNotifier } from './change-notifier.ts';
import { HOST_VERSION, type HostSpec } from './contract.ts';
import { HostedSession } from './hosted-session.ts';
import { startJournal } from './journal.ts';
import { type HostChannel, serve } from './serve.ts';
import { secureSocketFolder } from './socket-path.ts';

const VIEWER_POLL_MS = 25;
/** Each wake-up adds to what an idle host costs. A request that waits for the socket has 10 s. */
const SOCKET_CHECK_MS = 5000;
/** How long a slow viewer has to draw the last output. */
const LINGER_MS = 5000;
const LAST_WRITE_MS = 100;

async function main(): Promise<void> {
  const spec = (await json(process.stdin)) as HostSpec;
  if (!startJournal(spec.files.journal, { type: 'host', version: HOST_VERSION, host: identify(process.pid) })) return;

  const subscribers = new Set<HostChannel>();
  const notifier = new ChangeNotifier(() => {
    for (const subscriber of subscribers) subscriber.send({ type: 'changed' });
  });
  const listen = (): Server => {
    secureSocketFolder(spec.socket);
    rmSync(spec.socket, { force: true });
    return createServer((socket) => serve(socket, session, subscribers)).listen(spec.socket);
  };

  let server = listen();
  await once(server, 'listening');
  const session = new HostedSession(spec, notifier);
  // From here on the host's own faults must not take the engine down with it.
  process.on('uncaughtException', (error) => console.error(error));
  process.stderr.on('error', () => process.stderr.destroy());

  // Some systems clear old files out of /tmp.
  setInterval(() => {
    if (existsSync(spec.socket)) return;
    server.close();
    server = listen();
  }, SOCKET_CHECK_MS);

  await session.ended;
  notifier.notifyNow();
  server.close();
  const deadline = performance.now() + LINGER_MS;
  while (session.viewerGroup.viewers.size > 0 && performance.now() < deadline) await sleep(VIEWER_POLL_MS);
  for (const viewer of session.viewerGroup.viewers) viewer.dismiss();
  await sleep(LAST_WRITE_MS);
}

main().then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(String(error));
    process.exit(1);
  },
);
