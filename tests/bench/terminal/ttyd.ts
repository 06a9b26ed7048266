import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { freePort } from '@farhand/db/embedded';
import { WebSocket } from 'ws';
import { scratchEnv } from '../../support/cli.ts';
import { Client } from './client.ts';
import { end, findProgram, type Peer, SIZE, startListener } from './peer.ts';

/** Starts each frame of keys, and each of output. */
const DATA = Buffer.from('0');

export async function startTtyd(dir: string): Promise<Peer> {
  const ttyd = findProgram('ttyd');
  if (!ttyd)
    return { missing: 'ttyd is not on PATH. Run `micromamba create -p DIR -c conda-forge ttyd`, and add DIR/bin.' };
  const port = await freePort();
  const credential = `bench:${randomUUID()}`;
  const AuthToken = btoa(credential);
  const args = ['--interface', '127.0.0.1', '--port', `${port}`, '--credential', credential, '--writable', '/bin/bash'];
  const server = await startListener(ttyd, args, scratchEnv(dir));

  const open = () =>
    Client.open(async (onOutput) => {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/ws`, 'tty', {
        headers: { authorization: `Basic ${AuthToken}` },
        perMessageDeflate: false,
      });
      socket.on('message', (data: Buffer) => data[0] === DATA[0] && onOutput(data.subarray(1)));
      await once(socket, 'open');
      socket.send(JSON.stringify({ AuthToken, ...SIZE }));
      return {
        send: (keys) => socket.send(Buffer.concat([DATA, keys])),
        pause: () => socket.pause(),
        resume: () => socket.resume(),
        close: () => socket.terminate(),
      };
    });
  return { open, close: () => end(server) };
}
