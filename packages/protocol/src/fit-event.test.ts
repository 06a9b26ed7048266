import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byteLength, fitEvent } from './fit-event.ts';
import { MAX_EVENT_BYTES } from './limits.ts';

const size = (event) => byteLength(JSON.stringify(event.data));

test('a small event is left as it is', () => {
  const event = { type: 'user.message', data: { text: 'héllo 👋' } };
  expect(fitEvent(event)).toEqual(event);
});

test('a NUL and a lone surrogate are replaced, in keys too', () => {
  const { data } = fitEvent({ type: 'tool.call', data: { callId: 'a', name: 'b', input: { 'k\0': ['x\ud83d'] } } });
  expect(data.input).toEqual({ 'k\ufffd': ['x\ufffd'] });
});

test('long text is cut between characters, and marked', () => {
  const units = fc.constantFrom('👋', 'a👋', '日', '"', '\u001b');
  fc.assert(
    fc.property(units, fc.nat(3), (unit, offset) => {
      const text = 'x'.repeat(offset) + unit.repeat(MAX_EVENT_BYTES);
      const event = fitEvent({ type: 'assistant.message', data: { text } });
      expect(size(event)).toBeLessThanOrEqual(MAX_EVENT_BYTES);
      expect(size(event)).toBeGreaterThan(MAX_EVENT_BYTES / 2);
      expect(event.data.truncated).toBe(true);
      expect(event.data.text.isWellFormed()).toBe(true);
      expect(text.startsWith(event.data.text.slice(0, -1))).toBe(true);
    }),
    { seed: 1, numRuns: 12 },
  );
});

test('an input that is large by its structure still fits, and keeps its call id', () => {
  const event = fitEvent({ type: 'tool.call', data: { callId: 'c1', name: 'Plot', input: Array(150_000).fill(1) } });
  expect(size(event)).toBeLessThanOrEqual(MAX_EVENT_BYTES);
  expect(event.data).toMatchObject({ callId: 'c1', name: 'Plot', truncated: true });
});
