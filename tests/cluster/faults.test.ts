import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { heldReply, startModelServer } from '../engines/support/index.ts';
import { expectIntact } from '../faults/support/verdict.ts';
import { openChat } from '../support/chat.ts';
import { until } from '../support/wait.ts';
import { twoNodes } from './support/pair.ts';
import { describeWithRedis } from './support/redis.ts';

vi.setConfig({ testTimeout: 120_000 });

describeWithRedis('two nodes, with messages flowing through one to a runner on the other', () => {
  let model;
  let laptop;
  let traffic;
  const pair = twoNodes(async () => {
    model = await startModelServer();
    const chat = { PROVIDER: 'openai-compatible', MODEL: 'scripted', BASE_URL: `${model.url}/v1` };
    return Object.fromEntries(Object.entries(chat).map(([name, value]) => [`FARHAND_CHAT_${name}`, value]));
  });
  afterAll(() => model?.close());

  /** Where new connections go. */
  function route(clients, runner) {
    pair.door.targetPort = clients.port;
    laptop.proxy.targetPort = runner.port;
  }
  async function split() {
    route(pair.b, pair.a);
    pair.door.cut();
    laptop.proxy.cut();
    await traffic.progress();
  }
  const readiness = () => Promise.all([pair.a, pair.b].map(async ({ api }) => (await api.get('/readyz')).status));
  const replies = (turn) => turn.filter(({ type }) => type === 'assistant.message').map(({ data }) => data.text);

  beforeAll(async () => {
    laptop = await pair.site.addLaptop();
    traffic = await laptop.open();
  });
  beforeEach(async () => {
    await traffic.flow().progress();
  });
  // Whatever the fault, every accepted message was typed once, in order, into the same process.
  afterEach(async () => {
    await until('more than ten messages', () => traffic.sent.length > 10);
    expect((await expectIntact(traffic)).messages).toBeGreaterThan(10);
  });

  it.each([
    ['the runner', 'a', 'b'],
    ['the clients', 'b', 'a'],
  ])('lose and double nothing when the node of %s is killed', async (_, victim, survivor) => {
    await split();
    // It dies with a message claimed, on its way to the runner.
    pair.redis.proxy.tap = (chunk, _direction, wire) => {
      if (!chunk.includes('message.deliver')) return;
      if (victim === 'b') wire.blackHole('up');
      pair[victim].process.child.kill('SIGKILL');
      pair.redis.proxy.tap = undefined;
      return victim === 'b' && pair.b.process.exited.then(() => wire.cut());
    };
    await pair[victim].process.exited;
    route(pair[survivor], pair[survivor]);
    const before = traffic.received().length;
    await until('messages to flow again', () => traffic.received().length > before + 1);
    await pair[victim].start();
  });

  it('are not ready while Redis is away, take messages all the same, and go on when it is back', async () => {
    await split();
    await pair.redis.stop();
    await expect.poll(readiness).toEqual([503, 503]);
    expect((await pair.b.api.list('GET /v1/runners'))[0].connectivity).toBe('offline');
    model.script = () => 'Back.';
    const chat = await openChat(pair.b.api);
    const waiting = await chat.post('Are you there?');

    await pair.redis.start();
    await traffic.progress();
    expect(replies(await chat.turn(waiting))).toEqual(['Back.']);
    await expect.poll(readiness).toEqual([200, 200]);
  });

  it('answer a turn once, though Redis is emptied in the middle of it', async () => {
    const held = heldReply();
    model.script = () => held.reply;
    const [chat, asked] = [await openChat(pair.b.api), model.requests.length];
    const message = await chat.post('Take your time');
    await until('the model to be asked', () => model.requests.length > asked);

    await pair.site.sql`update runners set last_seen_at = null`;
    await pair.redis.empty();
    // A sweep makes the turn's job again, beside the one that is still running.
    await until(
      'a sweep',
      async () => (await pair.site.sql`select from runners where last_seen_at is not null`).length,
    );
    await traffic.progress();
    held.release('Once.');
    expect(replies(await chat.turn(message))).toEqual(['Once.']);
    expect(model.requests.length).toBe(asked + 1);
  });

  it('answer what they have accepted on SIGTERM, through a rolling restart', async () => {
    await split();
    for (const [leaving, staying] of [
      [pair.b, pair.a],
      [pair.a, pair.b],
    ]) {
      await traffic.pause();
      const message = { id: randomUUID(), text: `message ${traffic.sent.length + 1}` };
      let answer;
      await pair.site.sql.begin(async (sql) => {
        await sql`lock table audit_log in exclusive mode`;
        answer = leaving.api.post(`${traffic.path}/messages`, message);
        await pair.site.untilBlocked('%audit_log%');
        leaving.process.child.kill('SIGTERM');
        await expect
          .poll(() =>
            leaving.api.get('/readyz').then(
              ({ status }) => status === 200,
              () => false,
            ),
          )
          .toBe(false);
        route(staying, staying);
      });
      expect((await answer).status).toBe(200);
      traffic.sent.push(message);
      traffic.flow();
      expect((await leaving.process.exited).code).toBe(0);
      await Promise.all([leaving.start(), traffic.progress()]);
    }
  });
});
