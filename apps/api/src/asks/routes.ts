import { AskAnswer, InboxAsk, Page } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { sendAnswerNow } from '../tasks/answer.ts';
import { answerAsk } from './answer.ts';
import { AskQuery, getAsk, listAsks } from './list.ts';

export const askRoutes: Route[] = [
  route(
    {
      method: 'get',
      path: '/v1/asks',
      summary: 'What agents need from you, newest first',
      query: AskQuery,
      result: Page(InboxAsk),
    },
    (ctx, { query }) => listAsks(ctx, query),
  ),

  route({ method: 'get', path: '/v1/asks/{id}', summary: 'One ask', result: InboxAsk }, (ctx, { id }) =>
    getAsk(ctx, id()),
  ),

  route(
    {
      method: 'post',
      path: '/v1/asks/{id}/answer',
      summary: 'Answer an ask. The first answer wins, and a later one is a conflict',
      body: AskAnswer,
      result: InboxAsk,
    },
    (ctx, { id, body }) => answerAsk(ctx, id(), body),
  ),

  route(
    {
      method: 'post',
      path: '/v1/asks/{id}/send-now',
      summary: "Send a task's answer without waiting for the turn to end, or send a held one again",
      result: InboxAsk,
    },
    async (ctx, { id }) => {
      await sendAnswerNow(ctx, await getAsk(ctx, id()));
      return getAsk(ctx, id());
    },
  ),
];
