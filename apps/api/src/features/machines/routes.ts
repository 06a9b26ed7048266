import { runners } from '@farhand/db';
import { isNull } from 'drizzle-orm';
import { presentRunner, visibleRunners } from '../../fleet/runners/connectivity.ts';
import { issueLinkToken } from '../../fleet/runners/credentials.ts';
import { logInMachine } from '../../fleet/runners/login.ts';
import { pairRunner } from '../../fleet/runners/pair.ts';
import { removeRunner } from '../../fleet/runners/remove.ts';
import { clientAddress } from '../../http/client-address.ts';
import { onePage, openRoute, type Route, route } from '../../http/route.ts';
import { transact } from '../../platform/transaction.ts';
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
];
