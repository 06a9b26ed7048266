import { usable, visibleRepos } from '../../fleet/repos/find.ts';
import { listWorktrees, removeWorktree } from '../../fleet/repos/worktrees.ts';
import { onePage, type Route, route } from '../../http/route.ts';

export const repoRoutes: Route[] = [
  route('GET /v1/repos', async (ctx) =>
    onePage(
      usable(await visibleRepos(ctx)).flatMap(
        ({ id, name, runnerId, runnerName, path, engine, choices, runner, access }) =>
          access === 'sessions'
            ? []
            : { id, name, runnerId, runnerName, path, engine, choices, ownerId: runner.ownerId, access },
      ),
    ),
  ),

  route('GET /v1/repos/{id}/worktrees', async (ctx, { id }) => onePage(await listWorktrees(ctx, id()))),

  route('POST /v1/repos/{id}/worktrees/remove', (ctx, { id, body }) => removeWorktree(ctx, id(), body)),
];
