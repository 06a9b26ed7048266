import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeFrame, encodeFrame } from './link-frames.ts';

const viewer = fc.nat(2 ** 31 - 1);
const frames = fc.oneof(
  fc.record({ type: fc.constant('viewer.bytes'), viewer, bytes: fc.uint8Array() }),
  fc.record({ type: fc.constant('stream.bytes'), stream: viewer, bytes: fc.uint8Array() }),
  fc.record({ type: fc.constant('viewer.close'), viewer }),
  fc.record({ type: fc.constant('request'), id: fc.nat(), method: fc.string({ unit: 'binary' }), params: fc.string() }),
);

test('a frame decodes to what was encoded, wherever it sits in a larger buffer', () => {
  fc.assert(
    fc.property(frames, fc.nat(9), (frame, padding) => {
      const encoded = encodeFrame(frame);
      const data =
        typeof encoded === 'string'
          ? encoded
          : new Uint8Array([...Array(padding).fill(255), ...encoded]).subarray(padding);
      expect(decodeFrame(data)).toEqual(frame);
    }),
    { seed: 1 },
  );
});

test('what is not a frame is skipped, and never throws', () => {
  const cutShort = frames.map(encodeFrame).map((data) => data.slice(0, typeof data === 'string' ? -1 : 3));
  const unknownType = fc.string().map((type) => JSON.stringify({ type: `future.${type}` }));
  fc.assert(
    fc.property(fc.oneof(cutShort, unknownType, fc.json(), fc.string({ unit: 'binary' })), (data) => {
      expect(decodeFrame(data)).toBeUndefined();
    }),
    { seed: 1, numRuns: 500 },
  );
});
