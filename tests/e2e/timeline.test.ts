import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { openChat } from '../support/chat.ts';
import { startTenant } from '../support/tenant.ts';

let tenant;
let api;

beforeAll(async () => {
  tenant = await startTenant();
  api = tenant.api;
});
afterAll(() => tenant?.close());

const seqs = (events) => events.map(({ seq }) => seq);
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

/** The stream's records so far, each as its fields. */
async function follow(path, headers) {
  const stop = new AbortController();
  const response = await api.fetch(path, { headers, signal: stop.signal });
  let text = '';
  const sink = new WritableStream({
    write(chunk) {
      text += chunk;
    },
  });
  const reading = response.body.pipeThrough(new TextDecoderStream()).pipeTo(sink);
  onTestFinished(async () => {
    stop.abort();
    await expect(reading).rejects.toThrow();
  });
  const fields = (record) => Object.fromEntries(record.split('\n').map((line) => line.match(/^(\w+): (.*)/).slice(1)));
  return () => text.split('\n\n').slice(0, -1).map(fields);
}

test('racing and repeated sends are each typed once, and a follower sees every event in order', async () => {
  const { id } = await api.startSession(tenant.repo.id);
  const records = await follow(`/v1/sessions/${id}/events/stream`);
  const messages = range(1, 12).map((n) => ({ id: randomUUID(), text: `echo ${n} >> typed` }));

  await Promise.all([...messages, ...messages].map((message) => api.post(`/v1/sessions/${id}/messages`, message)));
  await expect.poll(() => api.list('GET /v1/sessions/{id}/messages', { id })).toEqual([]);
  const sent = await api.tool('send_to_cli', { session: id, text: 'echo "got $(sort -n typed | paste -sd,)."' });
  expect(sent.message.state).toBe('delivered');
  await expect
    .poll(async () => (await api.call('GET /v1/sessions/{id}/screen', { id })).text)
    .toContain(`got ${range(1, 12)}.`);

  await api.call('POST /v1/sessions/{id}/stop', { id });
  const events = await api.events(id);
  expect(seqs(events)).toEqual(range(1, events.length));
  for (const message of messages) {
    const own = events.filter(({ data }) => data.id === message.id || data.messageId === message.id);
    expect(own.filter(({ type }) => type === 'user.message')).toMatchObject([{ data: { text: message.text } }]);
    expect(own.filter(({ type }) => type === 'message.state').at(-1).data.state).toBe('delivered');
  }
  expect(events.at(-1)).toMatchObject({ type: 'session.ended', data: { reason: 'stopped' } });
  const expected = events.map((event) => [String(event.seq), event]);
  await expect
    .poll(() => records().flatMap((record) => (record.id ? [[record.id, JSON.parse(record.data)]] : [])))
    .toEqual(expected);
  expect(records()[0]).toEqual({ event: 'beat', data: expect.any(String) });

  const late = await api.post(`/v1/sessions/${id}/messages`, { id: randomUUID(), text: 'ls' });
  expect(late.body.error.code).toBe('session_ended');
  expect((await api.call('POST /v1/sessions/{id}/messages', { id, body: messages[0] })).state).toBe('delivered');
});

test('a timeline pages both ways, and a stream resumes from Last-Event-ID and keeps beating', async () => {
  const chat = await openChat(api);
  for (let turn = 0; turn < 3; turn++) await chat.say('/help');
  const page = async (query) => {
    const { items, next } = (await api.get(`/v1/chats/${chat.id}/events?${query}`)).body;
    return [seqs(items), next];
  };
  expect(await page('limit=4')).toEqual([range(1, 4), '4']);
  expect(await page('after=4&limit=5')).toEqual([range(5, 9), null]);
  expect(await page('before=1000&limit=4')).toEqual([range(6, 9), '6']);
  expect(await page('before=3&limit=4')).toEqual([[1, 2], null]);
  expect(await page('after=2&before=5')).toEqual([[3, 4], null]);

  const records = await follow(`/v1/chats/${chat.id}/events/stream?after=1`, { 'last-event-id': '7' });
  await expect
    .poll(() =>
      records()
        .map((record) => record.id ?? record.event)
        .slice(0, 4),
    )
    .toEqual(['beat', '8', '9', 'beat']);
});

test('a NUL, a lone surrogate and a title cut inside an emoji are stored, and block nothing', async () => {
  const chat = await openChat(api);
  const [said] = await chat.say(`${'👋'.repeat(100)} \0 \ud83d`);
  expect(said.data.text).toBe(`${'👋'.repeat(100)} \ufffd \ufffd`);
  expect((await api.call('GET /v1/chats/{id}', { id: chat.id })).title).toBe(`${'👋'.repeat(80)}…`);
  expect((await chat.run('/repos')).text).toContain('demo');
});
