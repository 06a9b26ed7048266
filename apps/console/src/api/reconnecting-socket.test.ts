import { SILENCE_LIMIT_MS } from '@farhand/protocol';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { ReconnectingSocket } from './reconnecting-socket.ts';

const sockets = [];
const onBreak = vi.fn();
let socket: ReconnectingSocket;

beforeEach(() => {
  sockets.length = 0;
  onBreak.mockClear();
  vi.useFakeTimers();
  vi.stubGlobal('window', new EventTarget());
  vi.stubGlobal('document', Object.assign(new EventTarget(), { baseURI: 'https://example.com/tools/agents/' }));
  vi.stubGlobal(
    'WebSocket',
    class {
      close = vi.fn();
      constructor(url) {
        sockets.push(Object.assign(this, { url: String(url) }));
      }
    },
  );
  socket = new ReconnectingSocket({
    url: () => new URL(`v1/feed?after=${sockets.length}`, document.baseURI),
    onFrame: () => {},
    onBreak,
  });
});

afterEach(() => {
  socket.close();
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

it('takes silence on an open socket for a break, and reopens from the new cursor', () => {
  vi.advanceTimersByTime(SILENCE_LIMIT_MS - 1);
  sockets[0].onmessage({ data: 'beat' });
  vi.advanceTimersByTime(SILENCE_LIMIT_MS - 1);
  expect(onBreak).not.toHaveBeenCalled();

  vi.advanceTimersByTime(1000);
  expect(onBreak).toHaveBeenCalledOnce();
  expect(sockets[0].close).toHaveBeenCalled();
  expect(sockets[1].url).toBe('wss://example.com/tools/agents/v1/feed?after=1');
});

it('reopens at once when a device wakes from a sleep that stopped its timers', () => {
  vi.setSystemTime(Date.now() + 60_000);
  document.dispatchEvent(new Event('visibilitychange'));
  expect(onBreak).toHaveBeenCalledOnce();
  expect(sockets).toHaveLength(2);
});

it('stays closed once closed', () => {
  sockets[0].onclose({ code: 1006 });
  socket.close();
  vi.advanceTimersByTime(60_000);
  window.dispatchEvent(new Event('online'));
  expect(sockets).toHaveLength(1);
});
