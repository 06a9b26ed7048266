import { onePage, type Route, route } from '../../http/route.ts';
import { getSession } from '../../session/find.ts';
import { listShares, SHAREABLE, type Shareable, setShare } from './change.ts';

function routesFor(thing: Shareable): Route[] {
  const path = `/v1/${thing.noun}s/{id}/shares` as const;
  return [
    route(`GET ${path}`, async (ctx, { id }) => onePage(await listShares(ctx, thing, id()))),
    route(`PUT ${path}/{userId}`, async (ctx, { id, body: { access, from } }) => {
      await setShare(ctx, thing, id(), id('userId'), access, from);
      return { userId: id('userId'), access };
    }),
    route(`DELETE ${path}/{userId}`, (ctx, { id }) => setShare(ctx, thing, id(), id('userId'), null)),
  ];
}

export const shareRoutes: Route[] = [
  ...SHAREABLE.flatMap(routesFor),
  route('GET /v1/sessions/{id}/watchers', async (ctx, { id }) =>
    onePage(ctx.watchers.of((await getSession(ctx, id())).id)),
  ),
];
