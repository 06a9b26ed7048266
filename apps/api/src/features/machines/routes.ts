import { listBranches, listWorktrees, planTidy, removeWorktree, tidyWorktrees } from '../../fleet/repos/worktrees.ts';
import { issueLinkToken } from '../../fleet/runners/credentials.ts';
import { logInMachine } from '../../fleet/runners/login.ts';
import { pairRunner } from '../../fleet/runners/pair.ts';
import { removeRunner } from '../../fleet/runners/remove.ts';
import { clientAddress } from '../../http/client-address.ts';
import { onePage, openRoute, type Route, route } from '../../http/route.ts';
import { addCheckout, listCheckouts } from './checkouts.ts';
import { dismissClone, startClone } from './clones.ts';
import { listOrgRunners, listRunners, listUsableRepos } from './list.ts';
import { revokeRunner } from './revoke.ts';

export const runnerRoutes: Route[] = [
  route('GET /v1/runners', async (ctx) => onePage(await listRunners(ctx))),
  route('GET /v1/org/runners', async (ctx) => onePage(await listOrgRunners(ctx))),
  route('POST /v1/runners', (ctx, { body }) => pairRunner(ctx, body.name)),
  route('DELETE /v1/runners/{id}', (ctx, { id }) => revokeRunner(ctx, id())),
  route('POST /v1/runners/{id}/remove', (ctx, { id }) => removeRunner(ctx, id())),
  route('GET /v1/runners/{id}/checkouts', (ctx, { id }) => listCheckouts(ctx, id())),
  route('POST /v1/runners/{id}/repos', (ctx, { id, body }) => addCheckout(ctx, id(), body)),
  route('POST /v1/runners/{id}/clones', (ctx, { id, body }) => startClone(ctx, id(), body)),
  route('DELETE /v1/runners/{id}/clones/{cloneId}', (ctx, { id }) => dismissClone(ctx, id(), id('cloneId'))),
  route('POST /v1/logins', (ctx, { body }) => logInMachine(ctx, body)),
  openRoute('POST /v1/link/token', async (services, { body, http }) => ({
    token: await services.limits.exchange(clientAddress(services, http.env.incoming), body.runnerId + body.secret, () =>
      issueLinkToken(services, body),
    ),
  })),
  route('GET /v1/repos', async (ctx) => onePage(await listUsableRepos(ctx))),
  route('GET /v1/repos/{id}/worktrees', async (ctx, { id }) => onePage(await listWorktrees(ctx, id()))),
  route('POST /v1/repos/{id}/worktrees/remove', (ctx, { id, body }) => removeWorktree(ctx, id(), body)),
  route('GET /v1/repos/{id}/worktrees/tidy', (ctx, { id }) => planTidy(ctx, id())),
  route('POST /v1/repos/{id}/worktrees/tidy', (ctx, { id, body }) => tidyWorktrees(ctx, id(), body)),
  route('GET /v1/repos/{id}/branches', (ctx, { id }) => listBranches(ctx, id())),
];
