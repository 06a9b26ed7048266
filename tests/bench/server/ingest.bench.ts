import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { toBatches } from '../../../apps/runner/src/timeline/batches.ts';
import { systemBinDirs } from '../../../packages/db/src/embedded/binaries.ts';
import type { Stack } from '../../support/stack.ts';
import { interleaved, ROUNDS, report } from '../measure.ts';
import { conversation, reply } from './conversation.ts';
import { populate, startSite } from './population.ts';
import { connectRunner } from './simulated-runner.ts';

const HISTORY_EVENTS = Number(process.env.FARHAND_BENCH_EVENTS ?? 1_000_000);
const EVENTS_PER_ROUND = 20_000;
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

/** A site with one runner, which sends one session's events as a real one does: a batch at a time. */
async function startUpload(historyEvents = 0) {
  const site = await startSite();
  const [runner] = (await populate(site, 100)).runners;
  const link = await connectRunner(site.url, runner);
  onTestFinished(link.cut);
  const head = async () => (await site.sql`select head from timelines where id = ${runner.sessionId}`)[0].head;

  async function send() {
    const [batches, before] = [toBatches(conversation(EVENTS_PER_ROUND)), await head()];
    const start = performance.now();
    for (const batch of batches) await link.append(batch);
    const seconds = (performance.now() - start) / 1000;
    const [{ stored }] = await site.sql`
      select count(*)::int as stored from events where timeline_id = ${runner.sessionId} and seq > ${before}`;
    expect([stored, await head()]).toEqual([EVENTS_PER_ROUND, before + EVENTS_PER_ROUND]);
    return EVENTS_PER_ROUND / seconds;
  }
  /** Search would otherwise index this round during another contender's. */
  const round = () => send().finally(() => site.sql`delete from search_backlog`);

  /** A search makes the indexer run without giving way. */
  async function indexingRate() {
    await send();
    const start = performance.now();
    await site.api.fetch('/v1/search?q=con', { headers: { authorization: `Bearer ${runner.token}` } });
    await expect.poll(() => site.sql`select from search_backlog limit 1`, { interval: 50 }).toHaveLength(0);
    return EVENTS_PER_ROUND / ((performance.now() - start) / 1000);
  }

  await round();
  if (historyEvents > 0) await lengthen(site, runner.sessionId, historyEvents);
  return { site, round, indexingRate };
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

test('events are stored', async ({ skip }) => {
  skip(!PGBENCH, 'pgbench is not installed');
  const [short, long] = [await startUpload(), await startUpload(HISTORY_EVENTS)];
  await short.site.sql`checkpoint`;
  const rates = await interleaved({ pgbench: await pgbenchOn(short.site), short: short.round, long: long.round });
  const perSecond = (rate: number) => `${Math.round(rate).toLocaleString('en')} a second`;
  report(
    'Events stored per second, against pgbench single-row inserts',
    rates.short / rates.pgbench,
    { atLeast: 3, aim: 8 },
    `${perSecond(rates.short)} against ${perSecond(rates.pgbench)}`,
  );
  report(
    `The same after ${HISTORY_EVENTS.toLocaleString('en')} events, against a new session`,
    rates.long / rates.short,
    // Two equal contenders differ by up to a tenth.
    { atLeast: 0.9 },
    `${perSecond(rates.long)}, over ${ROUNDS} rounds of ${EVENTS_PER_ROUND.toLocaleString('en')}`,
  );
  console.log(`Search then indexes ${perSecond(await short.indexingRate())}.`);
});
