import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createDatabase } from '../../support/database.ts';
import { Stack } from '../../support/stack.ts';
import { layOutImage } from './image.ts';

/** Each of these marks means something to a shell. */
const BASE_PATH = "/a&b/it's!/$HOME;(x)";

export const buildOf = (root: string) => JSON.parse(readFileSync(join(root, 'apps/cli/dist/build.json'), 'utf8'));

/** Makes a copy pass for another build, by default an earlier one. */
export function relabel(root: string, change = {}): void {
  const build = { ...buildOf(root), id: '0'.repeat(16), time: 1, ...change };
  writeFileSync(join(root, 'apps/cli/dist/build.json'), JSON.stringify(build));
}

/**
 * A server that runs from the container image's files, with an org, behind a relay at an awkward address. While
 * `answer` is set, the relay gives requests for the package to that.
 */
export async function serveFromImage() {
  const stack = new Stack(await createDatabase());
  const sockets = new Set<Socket>();
  const relay = createServer((client) => {
    sockets.add(client.on('error', () => {}));
    client.once('data', (request) => {
      if (site.answer && request.includes('/install/farhand.tgz')) return site.answer(client);
      const server = connect(Number(stack.serverEnv.FARHAND_PORT), '127.0.0.1').on('error', () => client.destroy());
      server.write(request);
      client.pipe(server).pipe(client);
      client.on('close', () => server.destroy());
    });
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const site = {
    stack,
    image: join(stack.dir, 'image'),
    url: `http://127.0.0.1:${relay.address().port}${BASE_PATH}`,
    answer: undefined as ((client: Socket) => void) | undefined,
    close() {
      relay.close();
      for (const socket of sockets) socket.destroy();
      return stack.close();
    },
  };
  layOutImage(site.image);
  stack.serverBin = join(site.image, 'bin/farhand.js');
  stack.serverEnv.FARHAND_PUBLIC_URL = site.url;
  await stack.startServer();
  stack.org = await stack.addOrg();
  stack.api = stack.org.api;
  return site;
}

/** An HTTP answer that says it has `length` bytes. */
export function answerWith(body: Buffer | string, { status = 200, length = Buffer.byteLength(body) } = {}) {
  return (client: Socket) => {
    client.write(`HTTP/1.1 ${status} Any\r\nContent-Length: ${length}\r\nConnection: close\r\n\r\n`);
    client.end(body);
  };
}
