import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { Upload } from '../../../apps/runner/src/reporting/upload.ts';
import { systemBinDirs } from '../../../packages/db/src/embedded/binaries.ts';
import type { Stack } from '../../support/stack.ts';
import { interleaved, median, ROUNDS, report } from '../measure.ts';
import { conversation, reply } from './conversation.ts';
import { populate, startSite } from './population.ts';
import { connectRunner, type Identity } from './simulated-runner.ts';

const HISTORY_EVENTS = Number(process.env.FARHAND_BENCH_EVENTS ?? 1_000_000);
const EVENTS_PER_ROUND = 20_000;
const EVENTS_PER_TURN = 1000;
/** Two equal contenders differ by up to a tenth. */
const NO_SLOWER = { atLeast: 0.9 };
const A_FIFTH_SLOWER = { atLeast: 0.8 };
const PGBENCH_ROWS = 3000;
const PGBENCH = systemBinDirs()
  .map((dir) => join(dir, 'pgbench'))
  .find(existsSync);

/** Repeats the session's events, with their usage, until it has this many. */
async function lengthen({ sql }: Stack, id: string, length: number) {
  const [{ head }] = await sql`select head from timelines where id = ${id}`;
  const copies = sql`generate_series(1, ${Math.ceil(length / head) - 1}::int) copy`;
  await sql.begin(async (tx) => {
    // Checking foreign keys would double the time that this takes.
    await tx`set local session_replication_role = replica`;
    await tx`insert into events (org_id, timeline_id, seq, fingerprint, type, at, data)
      select org_id, timeline_id, copy * ${head} + seq,
        (left(fingerprint::text, 8) || left(md5(copy || ':' || seq), 24))::uuid, type, at, data
      from ${copies}, events where timeline_id = ${id}`;
    await tx`insert into reply_usage (org_id, session_id, reply_id, model, at, input, output, cache_read, cache_write)
      select org_id, session_id, 'msg_' || gen_random_uuid(), model, at, input, output, cache_read, cache_write
      from ${copies}, reply_usage where session_id = ${id}`;
    await tx`update timelines set head = (select max(seq) from events where timeline_id = ${id}) where id = ${id}`;
  });
  await sql`vacuum analyze`;
}

/** A runner that sends one session's events with a real one's code. */
async function startSender(site: Stack, runner: Identity & { token: string }) {
  const link = await connectRunner(site.url, runner);
  onTestFinished(link.cut);
  const head = async () => (await site.sql`select head from timelines where id = ${runner.sessionId}`)[0].head;
  const countAfter = async (seq: number) =>
    (await site.sql`select count(*)::int from events where timeline_id = ${runner.sessionId} and seq > ${seq}`)[0]
      .count;
  return { site, runner, upload: new Upload(link.peer, runner.sessionId, { offset: 0 }), head, countAfter };
}
type Sender = Awaited<ReturnType<typeof startSender>>;

async function startSenders(count: number) {
  const site = await startSite();
  const { runners } = await populate(site, 100);
  return Promise.all(runners.slice(0, count).map((runner) => startSender(site, runner)));
}

/** Each sender's events a second. Several take short turns, since a machine's speed drifts within a second. */
async function send(senders: Sender[]) {
  const before = await Promise.all(senders.map(({ head }) => head()));
  const unsent = senders.map(() => conversation(EVENTS_PER_ROUND));
  const seconds = senders.map(() => 0);
  while (unsent[0].length > 0) {
    for (const [index, { upload }] of senders.entries()) {
      const events = unsent[index].splice(0, senders.length > 1 ? EVENTS_PER_TURN : EVENTS_PER_ROUND);
      const start = performance.now();
      await upload.send(events, { offset: upload.sent.offset + events.length });
      await upload.flush();
      seconds[index] += (performance.now() - start) / 1000;
    }
  }
  for (const [index, { head, countAfter }] of senders.entries()) {
    expect([await countAfter(before[index]), await head()]).toEqual([
      EVENTS_PER_ROUND,
      before[index] + EVENTS_PER_ROUND,
    ]);
  }
  return seconds.map((spent) => EVENTS_PER_ROUND / spent);
}

/** Search would otherwise index this round during the next. */
async function round(...senders: Sender[]) {
  const rates = await send(senders);
  for (const { site } of senders) await site.sql`delete from search_backlog`;
  return rates;
}

/** A search makes the indexer run without giving way. */
async function indexingRate(sender: Sender) {
  const { site, runner } = sender;
  await send([sender]);
  const start = performance.now();
  await site.api.fetch('/v1/search?q=con', { headers: { authorization: `Bearer ${runner.token}` } });
  await expect.poll(() => site.sql`select from search_backlog limit 1`, { interval: 50 }).toHaveLength(0);
  return EVENTS_PER_ROUND / ((performance.now() - start) / 1000);
}

/** One client, as the runner is one, with a prepared insert of one event of the usual size. */
async function pgbenchOn(site: Stack) {
  await site.sql`create table bare (id bigserial primary key, data jsonb)`;
  const script = join(site.dir, 'insert.sql');
  writeFileSync(script, `insert into bare (data) values ('${JSON.stringify(reply(), null, 1)}');`);
  const url = new URL(site.database.url);
  const env = { PGPASSWORD: decodeURIComponent(url.password) };
  url.password = '';
  const args = ['--no-vacuum', '--protocol=prepared', `--transactions=${PGBENCH_ROWS}`, `--file=${script}`, url.href];
  return async () => Number(/^tps = ([\d.]+)/m.exec((await promisify(execFile)(PGBENCH, args, { env })).stdout)[1]);
}

const perSecond = (rate: number) => `${Math.round(rate).toLocaleString('en')} a second`;

test('events are stored', async ({ skip }) => {
  skip(!PGBENCH, 'pgbench is not installed');
  const [sender] = await startSenders(1);
  await round(sender);
  const rates = await interleaved({
    pgbench: await pgbenchOn(sender.site),
    farhand: async () => (await round(sender))[0],
  });
  report(
    'Events stored per second, against pgbench single-row inserts',
    rates.farhand / rates.pgbench,
    { atLeast: 1.8 },
    `${perSecond(rates.farhand)} against ${perSecond(rates.pgbench)}`,
  );
  console.log(`Search then indexes ${perSecond(await indexingRate(sender))}.`);
});

test('events are stored as quickly after a million', async () => {
  // Both servers do the same work, so that neither is the warmer. The twin shows how far equals differ.
  const [base, twin] = await startSenders(2);
  const [beside, long] = await startSenders(2);
  await round(base, beside, twin, long);
  await lengthen(long.site, long.runner.sessionId, HISTORY_EVENTS);
  await base.site.sql`checkpoint`;
  const ratios = { beside: [], twin: [], long: [] };
  while (ratios.long.length < ROUNDS) {
    const [baseRate, ...rates] = await round(base, beside, twin, long);
    for (const [index, list] of Object.values(ratios).entries()) list.push(rates[index] / baseRate);
  }

  const detail = (list: number[]) => `by round: ${list.map((ratio) => ratio.toFixed(2)).join(', ')}`;
  const history = `${HISTORY_EVENTS.toLocaleString('en')} events`;
  for (const [place, list, target] of [
    ['the database', ratios.beside, NO_SLOWER],
    ['that one session', ratios.long, A_FIFTH_SLOWER],
  ]) {
    report(`The same with ${history} in ${place}, against a new database`, median(list), target, detail(list));
  }
  console.log(`Two equal sessions: ${median(ratios.twin).toFixed(2)}, ${detail(ratios.twin)}`);
});
