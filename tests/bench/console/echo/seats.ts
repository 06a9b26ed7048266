import { execFile } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { promisify } from 'node:util';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import type { Page } from 'playwright-core';
import type { Scratch } from '../../../engines/support/index.ts';
import { ROUND_TRIP_MS } from '../../../support/relay.ts';
import { SIZE } from '../../terminal/peer.ts';
import type { Recording, Seat } from './typist.ts';

/** The console. A screen counts from the frame that draws it, with the prediction laid over its row. */
export async function consoleSeat(page: Page): Promise<Seat> {
  const screen = page.locator('.xterm-screen');
  await screen.click();
  const recording = await screen.evaluateHandle(
    (screen, columns) => {
      const recording: Recording = { keys: [], screens: [] };
      addEventListener('keydown', (event) => recording.keys.push(event.timeStamp), { capture: true });
      let last = '';
      function look() {
        const rows = [...screen.querySelectorAll('.xterm-rows > div')].map((row) => row.textContent);
        const overlay = screen.querySelector<HTMLElement>('.predicted-echo');
        if (overlay) {
          const row = Math.round((overlay.offsetTop * rows.length) / screen.clientHeight);
          const column = Math.round((overlay.offsetLeft * columns) / screen.clientWidth);
          const cells = [...overlay.querySelectorAll('span')].map((cell) => cell.dataset.text);
          rows[row] = rows[row].padEnd(column).slice(0, column) + cells.join('');
        }
        if (rows.join('\n') !== last) recording.screens.push({ at: performance.now(), rows });
        last = rows.join('\n');
      }
      // A message that is posted during a frame is read once that frame is painted.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = look;
      (function eachFrame() {
        port2.postMessage(0);
        requestAnimationFrame(eachFrame);
      })();
      return recording;
    },
    Number(/(\d+)×/.exec(await page.locator('.screen-facts').innerText())?.[1]),
  );
  return {
    press: (key) => page.keyboard.type(key),
    take: () => recording.jsonValue(),
    clear: () => recording.evaluate((all) => void Object.assign(all, { keys: [], screens: [] })),
    close: () => page.context().close(),
  };
}

/** A client in a terminal that draws nothing. A screen counts as soon as it is parsed. */
export function terminalSeat([file, ...args]: string[], { cwd, env }: Pick<Scratch, 'cwd' | 'env'>): Seat {
  const size = { cols: SIZE.columns, rows: SIZE.rows };
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
  const pty = spawn(file, args, { ...size, cwd, env });
  const exited = new Promise((resolve) => pty.onExit(resolve));
  const recording: Recording = { keys: [], screens: [] };
  pty.onData((output) => terminal.write(output));
  terminal.onData((answer) => pty.write(answer));
  terminal.onWriteParsed(() => {
    const { active } = terminal.buffer;
    const at = performance.now();
    const row = (_: unknown, y: number) => active.getLine(active.baseY + y)?.translateToString() ?? '';
    recording.screens.push({ at, rows: Array.from({ length: size.rows }, row) });
  });
  return {
    press(key) {
      recording.keys.push(performance.now());
      terminal.input(key);
    },
    take: async () => recording,
    clear: () => Object.assign(recording, { keys: [], screens: [] }),
    close() {
      pty.kill();
      return exited;
    },
  };
}

/** A way to a UDP port on loopback for one client, with half a round trip in each direction. */
async function startUdpRelay(serverPort: number) {
  const socket = createSocket('udp4');
  let clientPort = 0;
  let isOpen = true;
  socket.on('message', (packet, { port }) => {
    if (port !== serverPort) clientPort = port;
    const to = port === serverPort ? clientPort : serverPort;
    setTimeout(() => isOpen && socket.send(packet, to, '127.0.0.1'), ROUND_TRIP_MS / 2);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  return {
    port: socket.address().port,
    close() {
      isOpen = false;
      socket.close();
    },
  };
}

/** mosh with its default, adaptive prediction. Its server is started directly, as ssh would start it. */
export async function moshSeat(program: string, { cwd, env }: Scratch): Promise<Seat> {
  const { stdout, stderr } = await promisify(execFile)(
    'mosh-server',
    ['new', '-i', '127.0.0.1', '-c', '256', '--', program],
    { cwd, env: { ...env, MOSH_SERVER_NETWORK_TMOUT: '120' } },
  );
  const [, port, key] = /MOSH CONNECT (\d+) (\S+)/.exec(stdout) ?? [];
  const pid = Number(/pid = (\d+)/.exec(stderr)?.[1]);
  if (!key || !pid) throw new Error(`mosh-server did not start: ${stderr}`);
  const relay = await startUdpRelay(Number(port));
  const seat = terminalSeat(['mosh-client', '127.0.0.1', String(relay.port)], { cwd, env: { ...env, MOSH_KEY: key } });
  return {
    ...seat,
    async close() {
      process.kill(pid);
      await seat.close();
      relay.close();
    },
  };
}
