import { decodeChannelFrame, encodeChannelFrame } from '@farhand/protocol';
import type { Page } from 'playwright-core';

const LIVE = /\/v1\/live\b/;

const inAddress = (url: string) => JSON.parse(new URL(url).searchParams.get('open') ?? '[]');
const inFrame = (data: string | Buffer) =>
  typeof data === 'string' ? [JSON.parse(data)].filter(({ type }) => type === 'open') : [];

/** The paths of the channels that a page opens from now on. */
export function recordChannels(page: Page): string[] {
  const paths = [];
  page.on('websocket', (socket) => {
    paths.push(...inAddress(socket.url()).map(({ path }) => path));
    socket.on('framesent', ({ payload }) => paths.push(...inFrame(payload).map(({ path }) => path)));
  });
  return paths;
}

/**
 * Stands between the next page and those of its channels whose path matches. While `isMuted`, nothing of them reaches
 * the page. With `keepsKeys`, what the page types goes to `typed` and no further.
 */
export async function tapChannels(page: Page, paths: RegExp, { isMuted = false, keepsKeys = false } = {}) {
  const tap = { isMuted, typed: '', output(_bytes: Buffer) {} };
  await page.routeWebSocket(LIVE, (socket) => {
    const server = socket.connectToServer();
    const tapped = new Set<number>();
    const note = (opened) => {
      for (const { channel } of opened.filter(({ path }) => paths.test(path))) {
        tapped.add(channel);
        tap.output = (bytes) => socket.send(Buffer.from(encodeChannelFrame({ channel, isText: false, bytes })));
      }
    };
    note(inAddress(socket.url()));
    socket.onMessage((data) => {
      note(inFrame(data));
      const frame = typeof data === 'string' ? undefined : decodeChannelFrame(data);
      if (keepsKeys && frame && tapped.has(frame.channel) && !frame.isText) tap.typed += Buffer.from(frame.bytes);
      else server.send(data);
    });
    server.onMessage((data) => {
      const frame = typeof data === 'string' ? JSON.parse(data) : decodeChannelFrame(data);
      if (!tap.isMuted) socket.send(data);
      else if (frame.current)
        socket.send(JSON.stringify({ ...frame, current: frame.current.filter((id) => !tapped.has(id)) }));
      else if (!tapped.has(frame.channel)) socket.send(data);
    });
  });
  return tap;
}
