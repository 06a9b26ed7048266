/** All the simulated runners, in a process of their own so that their work does not delay what measures the server. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Backoff } from '../../../apps/runner/src/link/backoff.ts';
import { TurnedAway } from '../../../apps/runner/src/link/dial.ts';
import { turn } from './conversation.ts';
import { connectRunner, type Identity } from './simulated-runner.ts';

const REPORT_INTERVAL_MS = 100;

const counts = { online: 0, connected: 0, dropped: 0, stored: 0, failures: {} as Record<string, number> };
export type Counts = typeof counts;
const links = new Map<string, Awaited<ReturnType<typeof connectRunner>>>();

function countFailure({ code, message }: NodeJS.ErrnoException) {
  counts.failures[code ?? message] = (counts.failures[code ?? message] ?? 0) + 1;
}

async function stayConnected(url: string, identity: Identity) {
  for (const backoff = new Backoff(); ; ) {
    const link = await connectRunner(url, identity).catch((error: Error) => error);
    if (link instanceof Error) {
      countFailure(link);
      await sleep(link instanceof TurnedAway ? backoff.asked(link.seconds) : backoff.next(0));
      continue;
    }
    const since = Date.now();
    links.set(identity.sessionId, link);
    counts.connected++;
    const [code, reason] = await link.closed;
    links.delete(identity.sessionId);
    counts.dropped++;
    await sleep(backoff.next(Date.now() - since, code, reason));
  }
}

/** These sessions take turns to report the next event of their conversation. */
async function talk(sessionIds: string[], eventsPerSecond: number, total: number) {
  const scripts = sessionIds.map(() => []);
  const start = performance.now();
  for (let sent = 0; sent < total; sent++) {
    await sleep(start + (sent * 1000) / eventsPerSecond - performance.now());
    const index = sent % sessionIds.length;
    if (scripts[index].length === 0) scripts[index] = turn();
    const event = { ...scripts[index].shift(), at: new Date().toISOString() };
    links
      .get(sessionIds[index])
      ?.append([event])
      .then(() => counts.stored++, countFailure);
  }
}

// Most errors here are refused connections, by the ten thousand.
Error.stackTraceLimit = 0;
process.on('disconnect', () => process.exit());
process.on('message', ({ url, runners, talking, eventsPerSecond, total }) => {
  if (talking) void talk(talking, eventsPerSecond, total);
  else for (const identity of runners) void stayConnected(url, identity);
});
setInterval(() => process.send({ ...counts, online: links.size }), REPORT_INTERVAL_MS);
