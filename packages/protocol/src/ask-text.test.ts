import { expect, it } from 'vitest';
import { outcomeOfAsk } from './ask-text.ts';

it.each([
  ['permission', {}, 'Denied by Ann'],
  ['permission', { plan: 'Do it' }, 'Sent back for changes by Ann'],
  ['question', {}, 'Declined by Ann'],
])('names a refused %s with %j by the button that refused it', (kind, detail, outcome) => {
  const ask = { kind, detail, answer: { decision: 'deny', reason: 'Later' }, answeredBy: { name: 'Ann' } };
  expect(outcomeOfAsk(ask as never, String)).toEqual({ outcome, words: 'Later' });
});
