import { expect, it } from 'vitest';
import { turnSigns } from './transcript-turns.ts';

const TYPED = [{ event: { type: 'user.message' }, proof: { kind: 'prompt', text: 'Hello' } }];

it.each([
  ['starts a turn after a first prompt that was sent and taken back', 'prompt_snapshot', true],
  ['joins a prompt that has not been sent yet', 'date', false],
])('%s', (_, type, starts) => {
  const state = {};
  turnSigns({ type: 'user', uuid: 'first', parentUuid: null }, TYPED, state);
  turnSigns({ type: 'attachment', uuid: 'beside', parentUuid: 'first', attachment: { type } }, [], state);
  expect(turnSigns({ type: 'user', uuid: 'second', parentUuid: 'beside' }, TYPED, state)).toMatchObject({ starts });
});
