import { runners } from '@farhand/db';
import { isNull } from 'drizzle-orm';
import { bearerToken } from '../accounts/authenticate.ts';
import { clientAddress } from '../http/client-address.ts';
import { onePage, openRoute, type Route, route } from '../http/route.ts';
import { acceptSocket } from '../http/socket.ts';
import { transact } from '../platform/context.ts';
import { presentRunner, visibleRunners } from './connectivity.ts';
import { issueLinkToken, verifyLinkToken } from './credentials.ts';
import { Link } from './link.ts';
import { logInMachine } from './login.ts';
import { pairRunner } from './pair.ts';
import { removeRunner } from './remove.ts';
import { revokeRunner } from './revoke.ts';

export const runnerRoutes: Route[] = [
  route('GET /v1/runners', async (ctx) =>
    onePage(
      (await visibleRunners(ctx)).filter(({ removedAt }) => !removedAt).map((runner) => presentRunner(ctx, runner)),
    ),
  ),

  route('GET /v1/org/runners', async (ctx) =>
    onePage(
      (
        await transact(ctx, (tx) =>
          tx.select().from(runners).where(isNull(runners.removedAt)).orderBy(runners.createdAt),
        )
      ).map((runner) => presentRunner(ctx, runner)),
    ),
  ),

  route('POST /v1/runners', (ctx, { body }) => pairRunner(ctx, body.name)),

  route('DELETE /v1/runners/{id}', (ctx, { id }) => revokeRunner(ctx, id())),

  route('POST /v1/runners/{id}/remove', (ctx, { id }) => removeRunner(ctx, id())),

  route('POST /v1/logins', (ctx, { body }) => logInMachine(ctx, body)),

  openRoute('POST /v1/link/token', async (services, { body, http }) => ({
    token: await services.limits.exchange(clientAddress(services, http), body.runnerId + body.secret, () =>
      issueLinkToken(services, body),
    ),
  })),

  openRoute('GET /v1/link', async (services, { http }) => {
    const { ctx, runner } = await verifyLinkToken(services, bearerToken(http.req.raw.headers) ?? '');
    return acceptSocket(ctx, http, (socket) => new Link(ctx, runner, socket));
  }),
];
