import { expect } from 'vitest';
import { isRunning, until } from '../../support/wait.ts';
import { FINAL_STATES, type Traffic } from './traffic.ts';

const countFrom = (first: number, length: number) => Array.from({ length }, (_, index) => first + index);

/** The timeline runs from 1 to N, says nothing twice, and is what its follower was shown along the way. */
export async function expectExactTimeline(traffic: Traffic) {
  const events = await traffic.api.events(traffic.id);
  await until('the follower to catch up', () => traffic.followed.length >= events.length);
  expect(events.map(({ seq }) => seq)).toEqual(countFrom(1, events.length));
  expect(traffic.followed.slice(0, events.length)).toEqual(events);
  // A message that is held goes back to the queue, so only these two states may recur.
  const facts = events
    .filter(({ type, data }) => type !== 'message.state' || !['queued', 'delivering'].includes(data.state) || data.text)
    .map(({ type, data }) => JSON.stringify([type, data]));
  expect(facts).toEqual([...new Set(facts)]);
  return events;
}

/** Every message is in a final state, and that state is true of what the program read. */
async function expectSettled(traffic: Traffic) {
  await traffic.pause();
  await until('every message to settle', () => traffic.unsettled().length === 0).catch((error) => {
    const stuck = traffic.unsettled().map(({ id, text }) => `${text} is ${traffic.states.get(id)}`);
    throw new Error(`${stuck.join(', ')}. Last break: ${JSON.stringify(traffic.lastBreak)}`, { cause: error });
  });
  const events = await expectExactTimeline(traffic);
  const messages = [];
  for (const { id } of traffic.sent)
    messages.push(
      await traffic.api.call('GET /v1/sessions/{id}/messages/{messageId}', { id: traffic.id, messageId: id }),
    );
  for (const { id, state, reason } of messages) {
    expect(FINAL_STATES).toContain(state);
    expect(state).toBe(traffic.states.get(id));
    if (state !== 'delivered') expect(reason).toMatch(/\w/);
  }
  const textsIn = (...states: string[]) =>
    messages.filter(({ state }) => states.includes(state)).map(({ text }) => text);
  expect(events.filter(({ type }) => type === 'user.message').map(({ data }) => data.text)).toEqual(
    textsIn('delivered'),
  );
  return { events, messages, textsIn };
}

async function expectLiveTerminal({ api, id }: Traffic): Promise<void> {
  const viewer = await api.terminal(id);
  const ticks = () => [...viewer.screen().matchAll(/^tick (\d+)\n/gm)].map(([, tick]) => Number(tick));
  const first = await until('a snapshot', () => ticks().at(-1));
  await until('live output', () => Number(ticks().at(-1)) > first);
  expect(ticks()).toEqual(countFrom(Number(ticks()[0]), ticks().length));
  await viewer.close();
}

/** For a session that must have come through untouched. Only a full disk may have `returned` a message. */
export async function expectIntact(traffic: Traffic, { returned }: { returned?: RegExp } = {}) {
  const { events, messages, textsIn } = await expectSettled(traffic);
  const turnedBack = ({ state, reason }) => state === 'returned' && returned?.test(reason);
  expect(messages.filter((message) => message.state !== 'delivered' && !turnedBack(message))).toEqual([]);
  await until('the program to read its input', () => traffic.received().length >= textsIn('delivered').length);
  expect(traffic.received()).toEqual(textsIn('delivered'));

  expect(await traffic.api.call('GET /v1/sessions/{id}', { id: traffic.id })).toMatchObject({
    state: 'live',
    pid: traffic.pid,
  });
  expect(isRunning(traffic.pid)).toBe(true);
  await expectLiveTerminal(traffic);
  return { events: events.length, messages: messages.length, returned: textsIn('returned').length };
}

/** For a session whose host was killed, or whose files were damaged. What was written just then may have died with its terminal. */
export async function expectLost(traffic: Traffic) {
  await until('the session to end', () => traffic.ended);
  const { events, messages, textsIn } = await expectSettled(traffic);
  const received = traffic.received();
  expect(received).toEqual(textsIn('delivered', 'unconfirmed').filter((text) => received.includes(text)));
  expect(events.at(-1)).toMatchObject({ type: 'session.ended', data: { reason: 'lost' } });
  await until('its program to go', () => !isRunning(traffic.pid));
  return { events: events.length, messages: messages.length, returned: textsIn('returned').length };
}
