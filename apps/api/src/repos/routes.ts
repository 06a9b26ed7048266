import { Page, RemoveWorktree, Repo, Worktree } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { usable, visibleRepos } from './find.ts';
import { listWorktrees, removeWorktree } from './worktrees.ts';

export const repoRoutes: Route[] = [
  route(
    { method: 'get', path: '/v1/repos', summary: 'Your repos, and those shared with you', result: Page(Repo) },
    async (ctx) => ({
      items: usable(await visibleRepos(ctx)).flatMap(({ id, name, runnerId, path, engine, choices, runner, access }) =>
        access === 'sessions' ? [] : { id, name, runnerId, path, engine, choices, ownerId: runner.ownerId, access },
      ),
      next: null,
    }),
  ),

  route(
    {
      method: 'get',
      path: '/v1/repos/{id}/worktrees',
      summary: 'The worktrees that Farhand made of a repo',
      result: Page(Worktree),
    },
    async (ctx, { id }) => ({ items: await listWorktrees(ctx, id()), next: null }),
  ),

  route(
    {
      method: 'post',
      path: '/v1/repos/{id}/worktrees/remove',
      summary: 'Remove a worktree, keeping its branch',
      body: RemoveWorktree,
      result: Worktree,
    },
    (ctx, { id, body }) => removeWorktree(ctx, id(), body),
  ),
];
