import { expect, it } from 'vitest';
import { endingOf } from './ending.ts';
import { usageOf } from './usage.ts';

const END = { type: 'end', id: 'e', login: 'Run `x login`.', timestamp: '2027-01-01T00:00:00.000Z' } as const;

it.each([
  ['input leaves out the cached tokens', { inputTokens: 100, outputTokens: 20, totalTokens: 150 }],
  ['input includes them', { inputTokens: 130, outputTokens: 20, totalTokens: 150 }],
  ['output leaves out the thinking', { inputTokens: 100, outputTokens: 15, thoughtTokens: 5, totalTokens: 150 }],
  ['output includes it', { inputTokens: 100, outputTokens: 20, thoughtTokens: 5, totalTokens: 150 }],
  [
    'input includes the cache, and output not the thinking',
    { inputTokens: 130, outputTokens: 15, thoughtTokens: 5, totalTokens: 150 },
  ],
])('counts the same tokens where %s', (_, usage) => {
  const [{ event }] = usageOf({ ...END, model: 'm', result: { usage: { ...usage, cachedReadTokens: 30 } } });
  expect(event.data).toEqual({ input: 100, output: 20, cacheRead: 30, cacheWrite: 0, replyId: 'e', model: 'm' });
});

it.each([
  [-32000, 'Authentication required', { kind: 'auth', text: 'Authentication required. Run `x login`.' }],
  [401, '{"error":{"message":"Bad key"}}', { kind: 'auth', text: 'Bad key. Run `x login`.' }],
  [429, 'You exceeded your current quota', { kind: 'rate_limit' }],
  [-32603, 'Your credit balance is too low', { kind: 'billing' }],
  [429, 'Your quota will reset after 1h30m.', { kind: 'usage_limit', retryAt: '2027-01-01T01:30:00.000Z' }],
  [undefined, 'X exited. The end of its stderr: rate limit', { kind: 'other' }],
])('names the kind of the error %s, %s', (code, message, error) => {
  expect(endingOf({ ...END, error: { code, message } })).toMatchObject({ outcome: 'failed', error });
});

it.each(['max_tokens', 'max_turn_requests', 'refusal', 'new_reason', undefined])(
  'does not call %s completed',
  (stopReason) => {
    expect(endingOf({ ...END, result: { stopReason } }).outcome).toBe('failed');
  },
);
