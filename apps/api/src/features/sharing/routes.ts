import { onePage, type Route, route } from '../../http/route.ts';
import { transact } from '../../platform/transaction.ts';
import { getSession } from '../../session/find.ts';
import { listShares, REPO, SESSION, type Shareable, setShare } from './change.ts';
import { shownBrief } from './shown-brief.ts';

function routesFor(thing: Shareable): Route[] {
  const path = `/v1/${thing.noun}s/{id}/shares` as const;
  return [
    route(`PUT ${path}/{userId}`, async (ctx, { id, body: { access, from } }) => {
      await setShare(ctx, thing, id(), id('userId'), access, from);
      return { userId: id('userId'), access };
    }),
    route(`DELETE ${path}/{userId}`, (ctx, { id }) => setShare(ctx, thing, id(), id('userId'), null)),
  ];
}

export const shareRoutes: Route[] = [
  route('GET /v1/sessions/{id}/shares', async (ctx, { id }) => {
    const shares = await listShares(ctx, SESSION, id());
    const session = await getSession(ctx, id());
    return { ...onePage(shares), brief: await transact(ctx, (tx) => shownBrief(tx, session)) };
  }),
  route('GET /v1/repos/{id}/shares', async (ctx, { id }) => onePage(await listShares(ctx, REPO, id()))),
  ...[SESSION, REPO].flatMap(routesFor),
  route('GET /v1/sessions/{id}/watchers', async (ctx, { id }) =>
    onePage(ctx.watchers.of((await getSession(ctx, id())).id)),
  ),
];
