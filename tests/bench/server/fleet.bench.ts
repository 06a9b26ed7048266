import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { median, ROUNDS, report } from '../measure.ts';
import { startFleet } from './fleet.ts';
import { follow } from './follower.ts';
import { populate, startSite } from './population.ts';

const RUNNERS = Number(process.env.FARHAND_BENCH_RUNNERS ?? 10_000);
/** Four times the silence limit, and long enough for a sweep. */
const HOLD_SECONDS = Number(process.env.FARHAND_BENCH_HOLD_SECONDS ?? 60);
const EVENTS_PER_SECOND = 100;
/** Far past the target, so that a miss is reported with its figure. */
const RETURN_DEADLINE_MS = 300_000;
const PROBE_INTERVAL_MS = 250;
/** A slower answer counts as none. */
const PROBE_DEADLINE_MS = 5000;

/** The most memory that the process has held since it started. */
const peakMegabytes = (pid: number) =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

function cpuSeconds(pid: number) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

/** Lists one org's runners after another until `work` is done, each on a new connection. */
async function probeDuring(work: Promise<unknown>, url: string, admins: { token: string }[]) {
  async function ask({ token }) {
    const start = performance.now();
    const options = { headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(PROBE_DEADLINE_MS) };
    const [response] = await once(get(`${url}/v1/org/runners`, { ...options, agent: false }), 'response');
    const { items } = await json(response);
    return { ms: performance.now() - start, offline: items.filter((each) => each.connectivity !== 'online').length };
  }
  const asked = [];
  const probe = () => asked.push(ask(admins[asked.length % admins.length]).catch(() => undefined));
  const timer = setInterval(probe, PROBE_INTERVAL_MS);
  await work.finally(() => clearInterval(timer));
  const answers = (await Promise.all(asked)).filter(Boolean);
  return { answers, unanswered: asked.length - answers.length };
}

function spread(times: number[]) {
  return `${Math.round(median(times))} ms at the median and ${Math.round(Math.max(...times))} ms at worst`;
}

test('one node holds a fleet, and takes it back after a restart', { timeout: 2_400_000 }, async ({ skip }) => {
  skip(process.platform !== 'linux', 'memory is read from /proc');
  const openFiles = Number(/Max open files\s+(\d+)/.exec(readFileSync('/proc/self/limits', 'utf8'))[1]);
  skip(openFiles < RUNNERS * 1.5, `the limit on open files is ${openFiles}: raise it with ulimit -n`);
  const site = await startSite();
  const { runners, ofEachMember: followed, ofEachOrg: admins } = await populate(site, RUNNERS);
  const { counts, talk } = await startFleet(site, runners);
  const allBackSince = (connected: number) =>
    expect
      .poll(() => counts.connected >= connected + RUNNERS && counts.online, {
        interval: 50,
        timeout: RETURN_DEADLINE_MS,
      })
      .toBe(RUNNERS);
  await allBackSince(0);

  const delays = [];
  const followers = [];
  for (const runner of followed)
    followers.push(await follow(site.url, runner, ({ at }) => delays.push(Date.now() - Date.parse(at))));
  const total = EVENTS_PER_SECOND * HOLD_SECONDS;
  const cpuBefore = cpuSeconds(site.server.child.pid);
  talk(
    followed.map(({ sessionId }) => sessionId),
    EVENTS_PER_SECOND,
    total,
  );
  const held = await probeDuring(sleep(HOLD_SECONDS * 1000), site.url, admins);
  const cores = (cpuSeconds(site.server.child.pid) - cpuBefore) / HOLD_SECONDS;
  await expect.poll(() => [counts.stored, delays.length]).toEqual([total, total]);
  expect(followers.filter((socket) => socket.readyState !== socket.OPEN)).toHaveLength(0);
  expect(held.unanswered).toBe(0);
  const size = `${RUNNERS.toLocaleString('en')} runners and ${followed.length.toLocaleString('en')} followers`;
  report(
    `Peak MB of one node with ${size}`,
    peakMegabytes(site.server.child.pid),
    { atMost: 1024, aim: 400 },
    `${cores.toFixed(2)} cores at ${EVENTS_PER_SECOND} events a second, which reached followers in ${spread(delays)}`,
  );
  report(
    'Runners dropped or shown offline meanwhile',
    held.answers.reduce((sum, { offline }) => sum + offline, counts.dropped),
    { atMost: 0 },
    `${held.answers.length} listings of an org in ${HOLD_SECONDS} s`,
  );

  async function restart(stop: () => Promise<unknown>) {
    const [start, { connected, dropped }] = [performance.now(), counts];
    await stop();
    await site.startServer();
    const back = allBackSince(connected).then(() => (performance.now() - start) / 1000);
    const probed = await probeDuring(back, site.url, admins);
    const { pid } = site.server.child;
    expect.soft(counts.dropped - dropped, 'links dropped, once each by the restart').toBe(RUNNERS);
    return { ...probed, seconds: await back, cpu: cpuSeconds(pid), peak: peakMegabytes(pid) };
  }
  const restarts = { SIGTERM: [], SIGKILL: [] };
  for (let round = 0; round < ROUNDS; round++) {
    restarts.SIGTERM.push(await restart(site.stopServer));
    restarts.SIGKILL.push(await restart(site.killServer));
  }
  for (const [signal, rounds] of Object.entries(restarts)) {
    const all = (name: string) => rounds.flatMap((round) => round[name]);
    report(
      `Seconds from ${signal} until ${RUNNERS.toLocaleString('en')} runners are back`,
      median(all('seconds')),
      undefined,
      `the slowest took ${Math.max(...all('seconds')).toFixed(1)} s; the server used ${median(all('cpu'))} s of CPU and at most ${Math.round(Math.max(...all('peak')))} MB`,
    );
    report(
      `API requests meanwhile with no answer in ${PROBE_DEADLINE_MS / 1000} s`,
      all('unanswered').reduce((sum, count) => sum + count),
      { atMost: 0 },
      `${all('answers').length} were answered, in ${spread(all('answers').map(({ ms }) => ms))}`,
    );
  }
  console.log(`Attempts that failed and were made again: ${JSON.stringify(counts.failures)}`);
});
