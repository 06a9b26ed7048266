import { loadavg } from 'node:os';
import { afterAll, expect, it } from 'vitest';
import { call, prompt, reply, result, seeder, usage } from '../support/seed.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { median } from './measure.ts';

const [SMALL_EVENTS, LARGE_EVENTS] = [100_000, 1_000_000];
const [SESSION_EVENTS, BATCH_EVENTS, TURN_EVENTS] = [2000, 500, 5];
const VOCABULARY = 50_000;
const ROUNDS = 41;
const MOST_RATIO = 2;

/** With the number of hits on the first page, which is the same at both sizes. */
const QUERIES = {
  'in no event': ['nowhere', 0],
  'in one of the oldest events': ['ensureSessionForChat', 1],
  'in one event of 1,000': ['seldom', 30],
  'in one event of 5': ['passed', 30],
  'two common words': ['please check', 30],
  'a common path': ['src/app.ts', 30],
  'common only in the oldest tenth': ['bygone', 30],
} as const;

let random = 1;
/** Seeded, with Zipf's frequencies. */
function word(): string {
  random = (random * 48_271) % 2_147_483_647;
  return (Math.floor(VOCABULARY ** (random / 2_147_483_647)) * 7919 + 1e6).toString(36);
}
const words = (count: number) => Array.from({ length: count }, word).join(' ');

function turn(at: number, total: number) {
  const marks = [at === 0 && 'ensureSessionForChat', at % 1000 === 0 && 'seldom', at < total / 10 && 'bygone'];
  return [
    prompt(`Please check ${words(8)}`),
    call('Read', { file_path: `/home/me/shop/src/${at % 50 ? word() : 'app'}.ts` }),
    result(`${words(30)} passed`),
    reply(`${words(15)} ${marks.filter(Boolean).join(' ')}`),
    usage('scripted', { input: 100, output: 20 }),
  ];
}

const stacks: Stack[] = [];
afterAll(() => Promise.all(stacks.map((stack) => stack.close())));

/** A server of its own, filled through a runner's link and then indexed. */
async function filled(total: number): Promise<Stack> {
  const stack = await startStack({ repos: [] });
  stacks.push(stack);
  const seed = await seeder(stack);
  const startedAt = performance.now();
  for (let at = 0; at < total; ) {
    const id = await seed.session();
    for (const end = at + SESSION_EVENTS; at < end; ) {
      const batch = [];
      for (; batch.length < BATCH_EVENTS; at += TURN_EVENTS) batch.push(...turn(at, total));
      await seed.append(id, batch);
    }
    await seed.runner.happen(id, 'session.ended', { reason: 'exited' });
  }
  seed.runner.cut();
  const storedAt = performance.now();
  while ((await stack.api.get('/v1/search?q=nowhere')).body.indexing);
  const perSecond = (ms: number) => Math.round((total / ms) * 1000);
  const rates = { stored: perSecond(storedAt - startedAt), indexed: perSecond(performance.now() - storedAt) };
  const [megabytes] = await stack.sql`select pg_total_relation_size('events') / 1000000 as events,
    pg_total_relation_size('search_entries') / 1000000 as search`;
  console.info({ total, eventsPerSecond: rates, megabytes });
  return stack;
}

it('searches a million events in no more than twice the time of 100,000', { timeout: 1_800_000 }, async () => {
  const pair = [await filled(SMALL_EVENTS), await filled(LARGE_EVENTS)];
  const rows = [];
  for (const [name, [q, hits]] of Object.entries(QUERIES)) {
    const times: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      for (const side of round % 2 ? [1, 0] : [0, 1]) {
        const startedAt = performance.now();
        const { body } = await pair[side].api.get(`/v1/search?q=${encodeURIComponent(q)}`);
        times[side].push(performance.now() - startedAt);
        expect(body.items, name).toHaveLength(hits);
      }
    }
    const [smallMs, largeMs] = times.map((side) => Number(median(side).toFixed(1)));
    rows.push({ name, smallMs, largeMs, ratio: Number((largeMs / smallMs).toFixed(2)) });
  }
  console.table(rows);
  console.info({ loadAverage: loadavg()[0] });
  expect(rows.filter(({ ratio }) => ratio > MOST_RATIO)).toEqual([]);
});
