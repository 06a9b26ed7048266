import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';
import { sql } from 'drizzle-orm';
import { openRoute, type Route, route } from '../../http/route.ts';
import { acceptSocket } from '../../http/socket.ts';
import { hashSecret } from '../../identity/secrets.ts';
import { bearerToken } from '../../identity/sign-in/authenticate.ts';
import type { Services } from '../../session/context.ts';

const healthy = { ok: true, service: 'farhand' };
/** A database that is open and silent must fail the probe, and not hang it. */
const PROBE_DEADLINE_MS = 3000;

async function requireReady({ db, othersReachable, stopping }: Services): Promise<void> {
  if (stopping.aborted) throw new Failure('unavailable', 'This node is stopping. Use another.');
  const answers = db.identity.execute(sql`select 1`).then(Boolean, () => false);
  const [postgres, redis] = await Promise.all([
    Promise.race([answers, sleep(PROBE_DEADLINE_MS, false, { ref: false })]),
    othersReachable(),
  ]);
  if (!postgres) throw new Failure('unavailable', 'The database is not answering. Check that Postgres is running.');
  if (!redis) throw new Failure('unavailable', 'Redis is not answering. Check that it is running.');
}

async function scrape({ config, metrics }: Services, headers: Headers): Promise<Response> {
  if (!metrics) throw new Failure('not_found', 'Metrics are off. Set FARHAND_METRICS_TOKEN to turn them on.');
  if (hashSecret(bearerToken(headers) ?? '') !== hashSecret(config.metricsToken ?? ''))
    throw new Failure('unauthorized', 'Send FARHAND_METRICS_TOKEN as the bearer token.');
  const { registry } = metrics;
  return new Response(await registry.metrics(), { headers: { 'content-type': registry.contentType } });
}

export const healthRoutes: Route[] = [
  openRoute('GET /metrics', (services, { http }) => scrape(services, http.req.raw.headers)),
  openRoute('GET /healthz', async () => healthy),
  openRoute('GET /readyz', (services) => requireReady(services).then(() => healthy)),
  route('GET /v1/ping/socket', (ctx, { http }) =>
    acceptSocket(ctx, http, (socket) => socket.send(JSON.stringify(healthy), () => socket.close(1000))),
  ),
];
