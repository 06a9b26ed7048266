import { decodeFrame } from '@farhand/protocol';
import { expect, it } from 'vitest';
import { Outbox } from './outbox.ts';

/** A line that writes a frame only when told to. */
function slowLine() {
  const sent = [];
  const pending = [];
  const socket = {
    bufferedAmount: 0,
    send(data, written) {
      const { viewer, type } = decodeFrame(data);
      sent.push(viewer ?? type);
      socket.bufferedAmount += data.length;
      pending.push(() => {
        socket.bufferedAmount -= data.length;
        written();
      });
    },
  };
  return { outbox: new Outbox(socket), sent, pending };
}

it("puts a control frame, and another viewer's key, ahead of a flood", () => {
  const { outbox, sent, pending } = slowLine();
  const flood = { type: 'viewer.bytes', viewer: 1, bytes: new Uint8Array(32 * 1024) } as const;
  for (let frame = 0; frame < 10; frame++) outbox.forViewer(flood);
  outbox.forViewer({ type: 'viewer.bytes', viewer: 2, bytes: new Uint8Array(1) });
  outbox.control('{"type":"beat"}');
  while (pending.length > 0) pending.shift()();
  expect(sent).toEqual([1, 1, 'beat', 1, 2, 1, 1, 1, 1, 1, 1, 1]);
});

it('gives viewers a turn between batches of events that keep the line full', () => {
  const { outbox, sent, pending } = slowLine();
  const batch = JSON.stringify({ type: 'request', id: 1, method: 'events.append', params: 'x'.repeat(200_000) });
  outbox.control(batch);
  outbox.control(batch);
  for (let frame = 0; frame < 3; frame++)
    outbox.forViewer({ type: 'viewer.bytes', viewer: 1, bytes: new Uint8Array(32 * 1024) });
  pending.shift()();
  outbox.control(batch);
  expect(sent).toEqual(['request', 'request', 1, 1, 'request']);
});

it('says when one viewer is owed more than the limit, and goes on serving another', () => {
  const outbox = new Outbox({ bufferedAmount: Number.POSITIVE_INFINITY, send: () => {} });
  const output = (viewer) => outbox.forViewer({ type: 'viewer.bytes', viewer, bytes: new Uint8Array(400 * 1024) });
  expect([output(1), output(1), output(1), output(2)]).toEqual([true, true, false, true]);
});
