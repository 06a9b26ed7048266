import { decodeChannelFrame, encodeChannelFrame, SILENCE_LIMIT_MS, SOCKET_CLOSE } from '@farhand/protocol';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';

const sockets = [];
const [onBreak, onFrame, onDenied] = [vi.fn(), vi.fn(), vi.fn()];
let socket;
let cursor;

const tell = (frame) => sockets.at(-1).onmessage({ data: JSON.stringify(frame) });
const say = (channel, text) =>
  sockets.at(-1).onmessage({ data: encodeChannelFrame({ channel, isText: true, bytes: Buffer.from(text) }).buffer });
const inAddress = ({ url }) => JSON.parse(url.searchParams.get('open'));

function accept() {
  sockets.at(-1).readyState = 1;
  sockets.at(-1).onopen();
}

beforeEach(async () => {
  [sockets.length, cursor] = [0, 0];
  vi.clearAllMocks();
  vi.resetModules();
  vi.stubGlobal('window', new EventTarget());
  vi.stubGlobal('navigator', { onLine: true });
  vi.stubGlobal('document', Object.assign(new EventTarget(), { baseURI: 'https://example.com/tools/agents/' }));
  vi.stubGlobal(
    'WebSocket',
    class {
      static OPEN = 1;
      sent = [];
      close = vi.fn();
      constructor(url) {
        sockets.push(Object.assign(this, { url: new URL(url) }));
      }
      send(data) {
        this.sent.push(typeof data === 'string' ? JSON.parse(data) : decodeChannelFrame(data));
      }
    },
  );
  const { ReconnectingSocket } = await import('./reconnecting-socket.ts');
  vi.useFakeTimers();
  const url = () => new URL(`v1/feed?after=${cursor}`, document.baseURI);
  socket = new ReconnectingSocket({ url, onFrame, onBreak, onDenied });
  vi.advanceTimersByTime(0);
  accept();
});

afterEach(() => {
  socket.close();
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

it('takes silence on an open socket for a break, and reopens from the new cursor', () => {
  vi.advanceTimersByTime(SILENCE_LIMIT_MS - 1);
  say(1, 'beat');
  vi.advanceTimersByTime(SILENCE_LIMIT_MS - 1);
  expect(onBreak).not.toHaveBeenCalled();

  cursor = 7;
  vi.advanceTimersByTime(1000);
  expect(onBreak).toHaveBeenCalledOnce();
  expect(sockets[0].close).toHaveBeenCalled();
  expect(sockets[1].url.href).toMatch(/^wss:\/\/example.com\/tools\/agents\/v1\/live\?/);
  expect(inAddress(sockets[1])).toEqual([{ channel: 2, path: '/v1/feed?after=7' }]);
});

it('reopens a silent channel on a socket that still beats, and drops what was meant for the old one', () => {
  vi.advanceTimersByTime(SILENCE_LIMIT_MS - 1);
  tell({ type: 'beat', current: [] });
  vi.advanceTimersByTime(1);
  expect(sockets[0].sent).toMatchObject([
    { type: 'close', channel: 1 },
    { type: 'open', channel: 2 },
  ]);
  say(1, 'late');
  say(2, 'new');
  expect(onFrame.mock.calls).toEqual([['new']]);
});

it('sends keys only while its channel is open, and never later', () => {
  socket.send('early');
  tell({ type: 'opened', channel: 1 });
  socket.send('in time');
  tell({ type: 'closed', channel: 1, code: SOCKET_CLOSE.runnerOffline });
  socket.send('late');
  vi.advanceTimersByTime(1000);
  tell({ type: 'opened', channel: 2 });
  const typed = sockets[0].sent.flatMap(({ bytes }) => (bytes ? Buffer.from(bytes).toString() : []));
  expect(typed).toEqual(['in time']);
});

it('reopens at once when a device wakes from a sleep that stopped its timers', () => {
  vi.setSystemTime(Date.now() + 60_000);
  document.dispatchEvent(new Event('visibilitychange'));
  expect(onBreak).toHaveBeenCalledOnce();
  expect(inAddress(sockets[1])).toHaveLength(1);
});

it('gives up when access is taken back', () => {
  tell({ type: 'closed', channel: 1, code: SOCKET_CLOSE.denied });
  vi.advanceTimersByTime(60_000);
  expect(onDenied).toHaveBeenCalledOnce();
  expect([sockets.length, sockets[0].sent]).toEqual([1, []]);
});

it('stays closed once closed', () => {
  sockets[0].onclose({ code: 1006 });
  socket.close();
  vi.advanceTimersByTime(60_000);
  window.dispatchEvent(new Event('online'));
  expect(sockets).toHaveLength(1);
});
