import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { MAX_OPEN, MAX_PAGE_BYTES } from '@farhand/protocol';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { heldReply, startModelServer } from '../engines/support/index.ts';
import { Api } from '../support/api.ts';
import { openChat } from '../support/chat.ts';
import { reply, result, seeder } from '../support/seed.ts';
import { startStack } from '../support/stack.ts';
import { until } from '../support/wait.ts';

const LARGE = 'word '.repeat(20_000);
/** A page is measured as Postgres holds it, and its JSON adds the names of the fields. */
const MOST_ANSWER_BYTES = 1.1 * MAX_PAGE_BYTES;
const numbers = (count, first = 1) => Array.from({ length: count }, (_, index) => first + index);
const seqsOf = (events) => events.map(({ seq }) => seq);

let model;
let stack;
let seed;
let other;

beforeAll(async () => {
  model = await startModelServer();
  const serverEnv = {
    FARHAND_CHAT_PROVIDER: 'openai-compatible',
    FARHAND_CHAT_MODEL: 'scripted',
    FARHAND_CHAT_BASE_URL: `${model.url}/v1/`,
  };
  stack = await startStack({ repos: [], serverEnv });
  [seed, other] = await Promise.all([seeder(stack), stack.addOrg()]);
});
afterAll(async () => {
  seed?.runner.cut();
  await stack?.close();
  await model?.close();
});

/** Each has a rate of its own. */
const newTokens = (count) =>
  Promise.all(
    numbers(count).map(async () => (await stack.api.call('POST /v1/tokens', { body: { name: 'more' } })).token),
  );

/** A socket that reads nothing, or the status that refused it. */
function openSocket(path, token = stack.api.token) {
  const socket = new WebSocket(stack.url + path, { headers: { authorization: `Bearer ${token}` } });
  onTestFinished(() => socket.terminate());
  return new Promise((resolve) => {
    socket.on('error', () => {});
    socket.on('open', () => resolve(socket)).on('open', () => socket.pause());
    socket.on('unexpected-response', (_, response) => resolve(response.statusCode));
  });
}

/** A response whose body is not read. */
async function openResponse(path, token = stack.api.token) {
  const request = get(stack.url + path, { agent: false, headers: { authorization: `Bearer ${token}` } });
  onTestFinished(() => request.destroy());
  const [response] = await once(request, 'response');
  return response.on('error', () => {});
}

describe('what an earlier version stored whole', () => {
  const secret = `ghp_${'Zq7x'.repeat(10)}`;
  let id;

  beforeAll(async () => {
    id = await seed.session(reply(`deploy with ${'x '.repeat(100)}and a placeholder`));
    await stack.api.call('GET /v1/search', { query: { q: 'deploy' } });
    const words = `${stack.org.userId.slice(0, 4)}0~${secret.slice(0, 24).toLowerCase()}`;
    const data = { text: `deploy with ${'x '.repeat(95)}${secret}` };
    await stack.sql`update events set data = ${stack.sql.json(data)} where timeline_id = ${id} and seq = 2`;
    await stack.sql`update search_entries set words = words || ${words}::tsvector where timeline_id = ${id}`;
    await stack.sql`update sessions set title = ${secret}, name = ${secret}, last_line = ${secret}, end_detail = ${secret}
      where id = ${id}`;
    await stack.sql`insert into asks (id, org_id, session_id, kind, title, detail)
      values (${randomUUID()}, ${stack.org.orgId}, ${id}, 'do', 'Look', '{}')`;
  });

  test.each(['search?q=deploy', 'sessions', 'overview', 'asks'])('is masked in /v1/%s', async (path) => {
    const text = JSON.stringify((await stack.api.get(`/v1/${path}`)).body);
    expect(text).toContain('[masked]');
    expect(text).not.toContain('ghp_');
  });

  test('is not found, whole or by its start', async () => {
    for (const q of [secret, secret.slice(0, 8)])
      expect(await stack.api.list('GET /v1/search', { query: { q } })).toEqual([]);
  });

  test("is masked in a screen's last line, though it begins far above", async () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${`${'MIIE'.repeat(16)}\n`.repeat(50)}`;
    await stack.sql`update sessions set engine = 'shell' where id = ${id}`;
    await stack.sql`insert into screens (session_id, org_id, text, captured_at)
      values (${id}, ${stack.org.orgId}, ${`key: ${key}`}, now())`;
    expect((await stack.api.call('GET /v1/sessions/{id}', { id })).lastLine).toBe('key: [masked]');
  });
});

describe('pages of large items', () => {
  let id;
  beforeAll(async () => {
    id = await seed.session(...numbers(20).map(() => result(LARGE)));
  });

  /** Every page from the first, each of them within the limit. */
  async function pagesOf(path, cursor, first = '') {
    const pages = [];
    for (let next = first; next !== null; ) {
      const { body } = await stack.api.get(`${path}&${cursor}=${encodeURIComponent(next)}`);
      expect(JSON.stringify(body).length).toBeLessThan(MOST_ANSWER_BYTES);
      pages.push(body.items);
      next = body.next;
    }
    return pages;
  }

  test('of events end early, and lead on with nothing missed in either direction', async () => {
    const path = `/v1/sessions/${id}/events?limit=1000`;
    expect(seqsOf((await pagesOf(path, 'after')).flat())).toEqual(numbers(21));
    expect(seqsOf((await pagesOf(path, 'before', '9999')).reverse().flat())).toEqual(numbers(21));
    expect(seqsOf((await pagesOf(`${path}&before=15`, 'after', '2')).flat())).toEqual(numbers(12, 3));
  });

  test('are all in an export, a search and a read of the latest', async () => {
    const lines = (await (await stack.api.fetch(`/v1/sessions/${id}/export?format=jsonl`)).text()).trim().split('\n');
    expect(seqsOf(lines.map((line) => JSON.parse(line)))).toEqual(numbers(21));
    await until('the index', async () => !(await stack.api.call('GET /v1/search', { query: { q: 'word' } })).indexing);
    expect(seqsOf(await stack.api.list('GET /v1/search', { query: { q: 'word' } })).reverse()).toEqual(numbers(20, 2));
    const { text } = await stack.api.tool('read_timeline', { session: id });
    expect(text.match(/^#\d+/gm)).toEqual(numbers(20, 2).map((seq) => `#${seq}`));
  });

  test('of asks and of sessions end early too', async () => {
    await stack.sql`insert into asks (id, org_id, session_id, kind, title, detail)
      select gen_random_uuid(), ${stack.org.orgId}, ${id}, 'dialog', 'Large', ${stack.sql.json({ screen: LARGE })}
      from generate_series(1, 12)`;
    onTestFinished(() => stack.sql`delete from asks where session_id = ${id}`);
    expect((await pagesOf(`/v1/asks?sessionId=${id}`, 'after')).flat()).toHaveLength(12);

    for (const _ of numbers(6)) await seed.session();
    const changed = await stack.sql`update sessions set end_detail = ${LARGE} returning id`;
    onTestFinished(() => stack.sql`update sessions set end_detail = null`);
    expect((await pagesOf('/v1/sessions?limit=100', 'after')).flat()).toHaveLength(changed.length);
  });
});

describe('readers that read nothing', () => {
  let path;
  let id;
  beforeAll(async () => {
    id = await seed.session();
    path = `/v1/sessions/${id}`;
    await stack.sql`insert into events (org_id, timeline_id, seq, fingerprint, type, at, data)
      select ${stack.org.orgId}, ${id}, seq, gen_random_uuid(), 'assistant.message', now(), ${stack.sql.json({ text: LARGE })}
      from generate_series(2, 400) seq`;
    await stack.sql`update timelines set head = 400 where id = ${id}`;
  });
  afterAll(() => stack.sql`delete from timelines where id = ${id}`);

  const peakBytes = () =>
    Number(readFileSync(`/proc/${stack.server.child.pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1]) * 1024;

  test.skipIf(process.platform !== 'linux')(
    'cost under 5 MB each, and later get every event',
    async () => {
      // This makes the peak what is resident now.
      writeFileSync(`/proc/${stack.server.child.pid}/clear_refs`, '5');
      const before = peakBytes();
      const [socket] = await Promise.all([
        ...numbers(13).map(() => openSocket(`${path}/events/socket`)),
        ...numbers(12).map(() => openResponse(`${path}/events/stream`)),
      ]);
      // They take turns, so by the time that one has read it all the others have long been stuck.
      const seen = [];
      socket.on('message', (frame) => seen.push(...seqsOf(JSON.parse(frame).items ?? []))).resume();
      await until('every event', () => seen.length >= 400, 120_000);
      expect(seen).toEqual(numbers(400));
      expect(peakBytes() - before).toBeLessThan(25 * 5e6);
    },
    150_000,
  );
});

describe('one org at its limits', () => {
  test('is refused more sockets and streams, for a token and then for all its tokens, until one closes', async () => {
    const path = `/v1/sessions/${await seed.session()}/events`;
    const { token: perToken, org: perOrg } = MAX_OPEN.streams;
    const [spare, ...tokens] = await newTokens(1 + perOrg / perToken);
    const sockets = [];
    // A refusal may also be for the rate of requests, which passes.
    const open = (token) =>
      until('a socket', async () => {
        const socket = await openSocket(`${path}/socket`, token);
        return socket !== 429 && sockets.push(socket);
      });
    async function fill(token) {
      for (const _ of numbers(perToken)) await open(token);
    }
    const refusal = (token) =>
      until('a refusal that is not for the rate', async () => {
        const response = await new Api(stack.url, token).fetch(`${path}/stream`);
        if (response.status !== 429) throw new Error(`A stream was answered with ${response.status}.`);
        return (await response.json()).error.message.match(/\d+ open sockets and streams for one \w+/)?.[0];
      });

    await fill(tokens[0]);
    expect(await refusal(tokens[0])).toBe(`${perToken} open sockets and streams for one token`);
    await Promise.all(tokens.slice(1).map(fill));
    expect(await refusal(spare)).toBe(`${perOrg} open sockets and streams for one org`);
    const theirs = await openChat(other.api);
    expect((await openResponse(`/v1/chats/${theirs.id}/events/stream`, other.token)).statusCode).toBe(200);
    sockets.pop().terminate();
    await open(spare);
  }, 150_000);

  test("leaves connections to other orgs while its transactions wait on one row's lock", async () => {
    const id = await seed.session();
    const renames = await stack.sql.begin(async (sql) => {
      await sql`select from sessions where id = ${id} for update`;
      const waiting = numbers(30).map((name) => stack.api.patch(`/v1/sessions/${id}`, { name: `${name}` }));
      await stack.untilBlocked();
      for (const _ of numbers(10)) expect((await other.api.get('/v1/sessions')).status).toBe(200);
      return { waiting };
    });
    for (const { status } of await Promise.all(renames.waiting)) expect(status).toBe(200);
  });

  test("leaves another org's /help its answer while 200 chats wait on a slow model, and then answers them all", async () => {
    const held = heldReply();
    model.script = () => held.reply;
    onTestFinished(() => held.release('Done.'));
    const clients = (await newTokens(4)).map((token) => new Api(stack.url, token));
    await Promise.all(
      clients.map(async (api) => {
        for (const _ of numbers(50)) await (await openChat(api)).post('Take your time.');
      }),
    );
    await until('the model to be busy', () => model.requests.length >= 100);

    const help = await (await openChat(other.api)).say('/help');
    expect(help.map(({ type }) => type)).toContain('assistant.message');
    held.release('Done.');
    await until('every answer', async () => (await stack.sql`select from chat_turns where not done`).length === 0);
    expect(model.requests).toHaveLength(200);
  }, 150_000);
});
