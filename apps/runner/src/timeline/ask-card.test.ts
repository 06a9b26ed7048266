import { randomUUID } from 'node:crypto';
import { byteLength, EVENT_DATA, MAX_EVENT_BYTES } from '@farhand/protocol';
import { expect, it } from 'vitest';
import { askCard } from './ask-card.ts';

const cardOf = (input) =>
  askCard({ id: randomUUID(), kind: 'permission', title: 'Run it', detail: { tool: { name: 'Bash', input } } });

it('shows an ordinary call whole', () => {
  expect(cardOf({ command: 'ls' }).detail).toEqual({ tool: { name: 'Bash', input: { command: 'ls' } } });
});

it.each([
  ['a long text', { content: '語'.repeat(300_000) }],
  ['many small values', { rows: Array.from({ length: 100_000 }, () => '\x01語') }],
  ['a command behind what looks like a key', { command: 'echo "-----BEGIN PRIVATE KEY-----\n"; rm -r src' }],
])('says that it shows only part of %s', (_, input) => {
  const card = EVENT_DATA['ask.raised'].parse(cardOf(input));
  expect(card.detail).toMatchObject({ partial: true, tool: { name: 'Bash' } });
  expect(byteLength(JSON.stringify(card))).toBeLessThan(MAX_EVENT_BYTES);
});
