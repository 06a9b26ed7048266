import { type Route, route } from '../../http/route.ts';
import { getSession } from '../../session/find.ts';
import { forkSession } from '../../session/lifecycle/resume.ts';
import { presentSession } from '../sessions/list.ts';
import { makeBrief } from './make-brief.ts';
import { handOver } from './start.ts';

export const handOverRoutes: Route[] = [
  route('GET /v1/sessions/{id}/brief', async (ctx, { id }) => makeBrief(ctx, await getSession(ctx, id()))),
  route('POST /v1/sessions/{id}/fork', async (ctx, { id, body: { engine, ...rest } }) =>
    presentSession(ctx, await (engine ? handOver(ctx, id(), { engine, ...rest }) : forkSession(ctx, id()))),
  ),
];
