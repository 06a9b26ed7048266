import { randomUUID } from 'node:crypto';
import { SILENCE_LIMIT_MS } from '@farhand/protocol';
import postgres from 'postgres';
import { afterAll, expect, inject, it } from 'vitest';
import { openChat } from '../support/chat.ts';
import { QUICK_SWEEP } from '../support/cli.ts';
import { Clock } from '../support/clock.ts';
import { isRunning, until } from '../support/wait.ts';
import { startCluster } from './support/cluster.ts';
import { Site } from './support/site.ts';
import { expectIntact } from './support/verdict.ts';

const DEADLINE_MS = 120_000;

const clock = new Clock();
afterAll(() => clock.remove());

it.concurrent('comes through a server that is killed, and one that is frozen', { timeout: DEADLINE_MS }, async () => {
  await (await Site.start(undefined, clock.env)).use(async (site) => {
    const laptop = await site.addLaptop({ env: clock.env });
    const traffic = (await laptop.open()).flow();
    await traffic.progress();
    await site.killServer();
    await site.startServer();
    await traffic.progress();

    site.server.child.kill('SIGSTOP');
    await clock.pass(laptop.runner, SILENCE_LIMIT_MS);
    await laptop.runner.waitFor(/the server went silent/);
    // The server finds, as it thaws, that the time has passed for it too.
    const thawed = clock.pass(site.server, SILENCE_LIMIT_MS);
    site.server.child.kill('SIGCONT');
    await thawed;
    await traffic.progress();
    await expectIntact(traffic);
  });
});

it.concurrent('serves, delivers and sweeps again after Postgres crashes', { timeout: DEADLINE_MS }, async () => {
  const cluster = await startCluster();
  await (await Site.start(cluster, QUICK_SWEEP)).use(async (site) => {
    const laptop = await site.addLaptop();
    const traffic = (await laptop.open()).flow();
    await traffic.progress();

    // The lock stops the server part of the way through a transaction, with a message's row already changed.
    const blocker = postgres(cluster.url, { max: 1, onnotice: () => {} });
    await blocker`begin`;
    await blocker`lock table events in exclusive mode`;
    await until('a transaction to be under way', async () => {
      return (await site.sql`select from pg_locks where relation = 'events'::regclass and not granted`).length > 0;
    });
    await cluster.crash();
    await blocker.end({ timeout: 0 });
    const unready = await site.api.get('/readyz');
    expect([unready.status, unready.body.error.message]).toEqual([503, expect.stringContaining('Postgres')]);
    await cluster.start();
    await traffic.progress();
    await until('readiness', async () => (await site.api.get('/readyz')).status === 200);

    // A claim commits, and the server never learns that it did.
    let claiming;
    let struck = false;
    cluster.proxy.tap = (chunk, direction, wire) => {
      if (direction === 'up' && chunk.includes('"state":"delivering"')) claiming = wire;
      if (struck || wire !== claiming || !chunk.includes('COMMIT\0')) return;
      struck = true;
      wire.cut();
    };
    await until('a commit to go unheard', () => struck);
    await traffic.progress();
    await expectIntact(traffic);

    const chat = await openChat(site.api, { repoId: laptop.repo.id });
    expect(await chat.run('/read')).toMatchObject({ ok: true, sessionId: traffic.id });
    const sweptAfter = new Date();
    await until('a sweep', async () => (await site.sql`select from runners where last_seen_at > ${sweptAfter}`).length);
    expect(laptop.runner.stdout).not.toContain('Offline');
    expect(site.server.running).toBe(true);
  });
});

it.concurrent('catches a restored database up, and types nothing again', { timeout: DEADLINE_MS }, async () => {
  await (await Site.start()).use(async (site) => {
    const laptop = await site.addLaptop();
    const traffic = await laptop.open();
    const delivered = ({ id }) => until('a delivery', () => traffic.states.get(id) === 'delivered');
    await delivered(await traffic.send());
    await laptop.killRunner();
    await laptop.waitUntil('offline');
    const queuedInCopy = await traffic.send();

    await site.killServer();
    const [copy, original] = [`copy_${randomUUID().slice(0, 8)}`, new URL(site.database.url).pathname.slice(1)];
    const admin = postgres(inject('postgresUrl'), { max: 1, onnotice: () => {} });
    const clone = async (from, to) => {
      await admin`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = ${from}`;
      await admin`drop database if exists ${admin(to)} with (force)`;
      await admin`create database ${admin(to)} template ${admin(from)}`;
    };
    await clone(original, copy);
    await site.startServer();
    await laptop.startRunner();
    await delivered(queuedInCopy);
    const later = await site.api.startSession(laptop.repo.id);
    await delivered(await traffic.send());
    const prompts = async () => (await site.api.events(traffic.id)).filter(({ type }) => type === 'user.message');
    const before = await prompts();
    await traffic.close();

    await site.killServer();
    await clone(copy, original);
    await admin`drop database ${admin(copy)}`.finally(() => admin.end());
    await site.startServer();
    await until('the timeline to catch up', async () => (await prompts()).length >= before.length);
    const last = { id: randomUUID(), text: 'message 4' };
    await site.api.post(`${traffic.path}/messages`, last);
    await until('a new message', () => traffic.received().includes(last.text));

    // Who sent a message is known only to the server, and a copy from before it was sent cannot say.
    const unnumbered = (events) => events.map(({ at, data: { sender: _, ...data } }) => ({ at, data }));
    expect(unnumbered(await prompts()).slice(0, 3)).toEqual(unnumbered(before));
    expect(traffic.received()).toEqual(['message 1', 'message 2', 'message 3', 'message 4']);
    expect((await site.api.get(`${traffic.path}/messages/${queuedInCopy.id}`)).body.state).toBe('delivered');
    expect(isRunning(traffic.pid)).toBe(true);

    const { stdout } = await laptop.cli(['runner', 'status']);
    expect(stdout).toMatch(new RegExp(`The server does not know ${later.id.slice(0, 8)}.*farhand attach`));
    expect(stdout).not.toContain(`know ${traffic.id.slice(0, 8)}`);
  });
});
