import { runners } from '@farhand/db';
import { LinkToken, Page, PairRunner, Runner, RunnerCredential } from '@farhand/protocol';
import { bearerToken } from '../accounts/authenticate.ts';
import { openRoute, type Route, route } from '../http/route.ts';
import { acceptSocket } from '../http/socket.ts';
import { transact } from '../platform/context.ts';
import { presentRunner, visibleRunners } from './connectivity.ts';
import { issueLinkToken, pairRunner, verifyLinkToken } from './credentials.ts';
import { Link } from './link.ts';
import { revokeRunner } from './revoke.ts';

export const runnerRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/v1/runners',
      summary: 'Your runners, and those that hold something shared with you',
      result: Page(Runner),
    },
    async (ctx) => ({
      items: (await visibleRunners(ctx)).map((runner) => presentRunner(ctx, runner)),
      next: null,
    }),
  ),

  route(
    { method: 'get', path: '/v1/org/runners', summary: 'Every runner of the org', role: 'admin', result: Page(Runner) },
    async (ctx) => ({
      items: (await transact(ctx, (tx) => tx.select().from(runners).orderBy(runners.createdAt))).map((runner) =>
        presentRunner(ctx, runner),
      ),
      next: null,
    }),
  ),

  route(
    {
      method: 'post',
      path: '/v1/runners',
      summary: 'Pair a machine',
      body: PairRunner,
      result: RunnerCredential,
      status: 201,
    },
    (ctx, { body }) => pairRunner(ctx, body.name),
  ),

  route(
    { method: 'delete', path: '/v1/runners/{id}', summary: 'Revoke a runner', result: Runner },
    async (ctx, { id }) => presentRunner(ctx, await revokeRunner(ctx, id())),
  ),

  openRoute(
    {
      method: 'post',
      path: '/v1/link/token',
      summary: "Trade a runner's secret for a link token",
      body: RunnerCredential,
      result: LinkToken,
    },
    async (services, { body }) => ({ token: await issueLinkToken(services, body) }),
  ),

  openRoute(
    {
      method: 'get',
      path: '/v1/link',
      summary: "A runner's link, with its link token as the bearer token",
      status: 101,
    },
    async (services, { http }) => {
      const { ctx, runner } = await verifyLinkToken(services, bearerToken(http.req.raw.headers) ?? '');
      return acceptSocket(ctx, http, (socket) => new Link(ctx, runner, socket));
    },
  ),
];
