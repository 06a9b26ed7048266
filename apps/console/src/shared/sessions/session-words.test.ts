import { expect, it } from 'vitest';
import { sessionStatus } from './session-words.ts';

const failed = (kind, rest = {}) => ({
  state: 'live',
  connectivity: 'online',
  activity: 'idle',
  lastTurn: { outcome: 'failed', error: kind && { kind, text: 'no' } },
  ...rest,
});

it.each([
  ['usage_limit', 'Usage limit'],
  ['auth', 'Signed out'],
  ['other', 'Failed'],
  ['of_a_newer_server', 'Failed'],
  [null, 'Failed'],
])('shows a turn that failed with %s in red, whether or not its card is open', (kind, label) => {
  for (const rest of [{ needsYou: true }, { needsYou: false }, { watching: true }, { activity: 'unknown' }])
    expect(sessionStatus(failed(kind, rest), true)).toEqual({ tone: 'bad', label });
});

it('shows what has happened since a failed turn', () => {
  const labelOf = (rest) => sessionStatus(failed('auth', rest), true).label;
  expect(labelOf({ activity: 'working' })).toBe('Working');
  expect(labelOf({ activity: 'waiting' })).toBe('Needs you');
  expect(labelOf({ connectivity: 'offline' })).toBe('Machine offline');
  expect(labelOf({ lastTurn: { outcome: 'interrupted', error: null } })).toBe('Idle');
});
