import { Page, Repo } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { usable, visibleRepos } from './find.ts';

export const repoRoutes: Route[] = [
  route({ method: 'get', path: '/v1/repos', summary: 'List your repos', result: Page(Repo) }, async (ctx) => ({
    items: usable(await visibleRepos(ctx)).map(({ id, name, runnerId, path, engine }) => ({
      id,
      name,
      runnerId,
      path,
      engine,
    })),
    next: null,
  })),
];
