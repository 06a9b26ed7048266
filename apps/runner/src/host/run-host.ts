import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify } from '../os/processes.ts';
import { ChangeNotifier } from './change-notifier.ts';
import { HOST_VERSION, type HostSpec } from './contract.ts';
import type { Driver, HostChannel } from './driver.ts';
import { startJournal } from './journal.ts';
import { serve } from './serve.ts';
import { secureSocketFolder } from './socket-path.ts';

/** Each wake-up adds to what an idle host costs. A request that waits for the socket has 10 s. */
const SOCKET_CHECK_MS = 5000;
const LAST_WRITE_MS = 100;

type StartDriver<Spec> = (spec: Spec, notifier: ChangeNotifier) => Driver;

async function host<Spec extends HostSpec>(startDriver: StartDriver<Spec>): Promise<void> {
  const spec = (await json(process.stdin)) as Spec;
  if (!startJournal(spec.files.journal, { type: 'host', version: HOST_VERSION, host: identify(process.pid) })) return;

  const subscribers = new Set<HostChannel>();
  const notifier = new ChangeNotifier(() => {
    for (const subscriber of subscribers) subscriber.send({ type: 'changed' });
  });
  const listen = (): Server => {
    secureSocketFolder(spec.socket);
    rmSync(spec.socket, { force: true });
    return createServer((socket) => serve(socket, driver, subscribers)).listen(spec.socket);
  };

  let server = listen();
  await once(server, 'listening');
  const driver = startDriver(spec, notifier);
  // From here on the host's own faults must not take the engine down with it.
  process.on('uncaughtException', (error) => console.error(error));
  process.stderr.on('error', () => process.stderr.destroy());

  // Some systems clear old files out of /tmp.
  setInterval(() => {
    if (existsSync(spec.socket)) return;
    server.close();
    server = listen();
  }, SOCKET_CHECK_MS);

  await driver.ended;
  notifier.notifyNow();
  server.close();
  await driver.linger?.();
  await sleep(LAST_WRITE_MS);
}

/** The whole life of a host's process. */
export function runHost<Spec extends HostSpec>(startDriver: StartDriver<Spec>): void {
  host(startDriver).then(
    () => process.exit(0),
    (error: unknown) => {
      console.error(String(error));
      process.exit(1);
    },
  );
}
