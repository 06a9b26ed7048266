import { expect, it } from 'vitest';
import { Progress } from './progress.ts';
import { RECORD_LAG_MS, TurnTracker } from './turn-tracker.ts';

const COMPLETED = { outcome: 'completed' };

/** Each entry is a second after the last. */
function track() {
  const [progress, events] = [Progress.parse({}), []];
  const turns = new TurnTracker('session', progress, events);
  let at = 0;
  function entry(signs, type?) {
    at += 1000;
    const placed = { ...signs, key: `entry${at}`, at: new Date(at).toISOString() };
    turns.follow(placed, () => type && turns.note({ type }, type === 'user.message'));
  }
  const endings = () => events.filter(({ type }) => type === 'turn.ended').map(({ data }) => data);
  return { progress, turns, entry, endings };
}

it('fails a turn whose prompt got an empty reply', () => {
  const { entry, endings } = track();
  for (const reply of [undefined, 'assistant.thinking', 'assistant.message', 'tool.call']) {
    entry({ starts: true }, 'user.message');
    entry({ ends: COMPLETED }, reply);
  }
  expect(endings().map(({ outcome }) => outcome)).toEqual(['failed', 'failed', 'completed', 'completed']);
});

it('ends a turn that has no recorded end only once the engine has been idle since it began, and the record has caught up', () => {
  const { progress, turns, entry, endings } = track();
  Object.assign(progress, { inTurn: false, inTurnAt: 500 });
  entry({ starts: true, wouldEnd: { outcome: 'interrupted' } });
  turns.endIfIdle(60_000);
  progress.inTurnAt = 2000;
  turns.endIfIdle(2000 + RECORD_LAG_MS - 1);
  expect(endings()).toEqual([]);
  turns.endIfIdle(2000 + RECORD_LAG_MS);
  expect(endings()).toMatchObject([{ outcome: 'interrupted' }]);
});

it("masks an error's words in the cursors, which leave the machine too", () => {
  const { progress, entry } = track();
  entry({
    starts: true,
    wouldEnd: { outcome: 'failed', error: { kind: 'auth', text: `ghp_${'a1B2'.repeat(9)} is no key` } },
  });
  expect(progress.turn.wouldEnd.error.text).toBe('[masked] is no key');
});
