import { once } from 'node:events';
import type { ScreenFrame } from '@farhand/protocol';
import xterm from '@xterm/headless';
import { WebSocket } from 'ws';

export type TerminalClient = Awaited<ReturnType<typeof openTerminal>>;

/** A viewer that draws what it is sent and acknowledges it. It rejects if the server refuses the socket. */
export async function openTerminal(url: string, token?: string) {
  const terminal = new xterm.Terminal({ allowProposedApi: true });
  const socket = new WebSocket(url, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  const frames: ScreenFrame[] = [];
  const send = (frame: object) => socket.send(JSON.stringify(frame));
  const closed = new Promise<number>((resolve) => socket.on('close', resolve));
  let drawnBytes = 0;
  let acking = true;

  socket.on('message', (data: Buffer, binary) => {
    if (binary) {
      terminal.write(data, () => {
        drawnBytes += data.length;
        if (acking) send({ type: 'ack', bytes: drawnBytes });
      });
      return;
    }
    const frame: ScreenFrame = JSON.parse(data.toString());
    frames.push(frame);
    if (frame.type !== 'snapshot') return;
    // Behind the writes already queued, which belong to the screen being replaced.
    terminal.write('', () => {
      terminal.reset();
      terminal.resize(frame.cols, frame.rows);
    });
  });
  await once(socket, 'open');

  return {
    socket,
    /** The text frames received so far. */
    frames,
    /** Resolves with the close code. */
    closed,
    send,
    type: (keys: string) => socket.send(Buffer.from(keys)),
    resize: (cols: number, rows: number, claims = {}) => send({ type: 'resize', cols, rows, ...claims }),
    drawnBytes: () => drawnBytes,
    screen: () => terminalText(terminal),
    /** Turning acknowledgements off makes this a stalled viewer. */
    setAcking(on: boolean) {
      acking = on;
      if (on) send({ type: 'ack', bytes: drawnBytes });
    },
    close() {
      socket.terminate();
      return closed;
    },
  };
}

/** The scrollback and the screen. */
export function terminalText({ buffer: { active } }: xterm.Terminal): string {
  const rows = Array.from({ length: active.length }, (_, row) => active.getLine(row)?.translateToString(true));
  return rows.join('\n').trimEnd();
}
