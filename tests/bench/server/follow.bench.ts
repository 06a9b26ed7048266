import { EventEmitter, once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { interleaved, median, report } from '../measure.ts';
import { reply, usage } from './conversation.ts';
import { follow } from './follower.ts';
import { populate, startSite } from './population.ts';
import { connectRunner } from './simulated-runner.ts';

const EVENTS_PER_ROUND = 400;
/** Enough for V8 to have compiled the path. */
const WARM_UP_EVENTS = 2000;

/** The median time from sending an event to hearing of it, with one under way at a time. */
async function latency(arrivals: EventEmitter, send: (event) => Promise<unknown>, count = EVENTS_PER_ROUND) {
  const times = [];
  for (const event of Array.from({ length: count }, reply)) {
    const [start, heard] = [performance.now(), once(arrivals, 'event')];
    const [[heardAt]] = await Promise.all([heard, send(event)]);
    times.push(heardAt - start);
  }
  return median(times);
}

test('an event reaches a follower', async () => {
  const site = await startSite();
  const { sql } = site;
  const [runner] = (await populate(site, 100)).runners;
  const arrivals = new EventEmitter();
  const link = await connectRunner(site.url, runner);
  onTestFinished(link.cut);
  let last = 0;
  const follower = await follow(site.url, runner, ({ seq }) => {
    arrivals.emit('event', performance.now());
    expect(seq).toBe(++last);
  });
  onTestFinished(() => follower.terminate());
  await sql`create table bare (id bigserial primary key, data jsonb)`;
  await sql.listen('bare', () => arrivals.emit('event', performance.now()));

  const throughFarhand = (event) => link.append([event]);
  const withUsage = (event) => link.append([usage(), event]);
  const insertAndNotify = (event) => sql`
    with stored as (insert into bare (data) values (${sql.json(event)}) returning data)
    select pg_notify('bare', data::text) from stored`;
  for (const send of [throughFarhand, withUsage, insertAndNotify]) await latency(arrivals, send, WARM_UP_EVENTS);
  const { farhand, costed, bare } = await interleaved({
    farhand: () => latency(arrivals, throughFarhand),
    costed: () => latency(arrivals, withUsage),
    bare: () => latency(arrivals, insertAndNotify),
  });
  report(
    'Event to a follower, against a bare insert and notify',
    farhand / bare,
    { atMost: 12 },
    `${farhand.toFixed(2)} ms against ${bare.toFixed(2)} ms; ${costed.toFixed(2)} ms in a batch with its usage`,
  );
});
