import { Page, Repo } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { usable, visibleRepos } from './find.ts';

export const repoRoutes: Route[] = [
  route(
    { method: 'get', path: '/v1/repos', summary: 'Your repos, and those shared with you', result: Page(Repo) },
    async (ctx) => ({
      items: usable(await visibleRepos(ctx)).flatMap(({ id, name, runnerId, path, engine, runner, access }) =>
        access === 'sessions' ? [] : { id, name, runnerId, path, engine, ownerId: runner.ownerId, access },
      ),
      next: null,
    }),
  ),
];
