import { type Route, route } from '../../http/route.ts';
import { sendAnswerNow } from '../tasks/answer.ts';
import { answerAsk } from './answer.ts';
import { getAsk, listAsks } from './list.ts';

export const askRoutes: Route[] = [
  route('GET /v1/asks', (ctx, { query }) => listAsks(ctx, query)),
  route('GET /v1/asks/{id}', (ctx, { id }) => getAsk(ctx, id())),
  route('POST /v1/asks/{id}/answer', (ctx, { id, body }) => answerAsk(ctx, id(), body)),
  route('POST /v1/asks/{id}/send-now', async (ctx, { id }) => {
    await sendAnswerNow(ctx, await getAsk(ctx, id()));
    return getAsk(ctx, id());
  }),
];
