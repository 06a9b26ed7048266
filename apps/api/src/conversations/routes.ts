import { ConversationId } from '@farhand/protocol';
import { onePage, type Route, route } from '../http/route.ts';
import { parseInput } from '../platform/parse-input.ts';
import { getRepo } from '../repos/find.ts';
import { presentSession } from '../sessions/list.ts';
import { listConversations } from './list.ts';
import { watchConversation } from './watch.ts';

export const conversationRoutes: Route[] = [
  route('GET /v1/repos/{id}/conversations', async (ctx, { id }) =>
    onePage(await listConversations(ctx, await getRepo(ctx, id()))),
  ),

  route('POST /v1/repos/{id}/conversations/{conversationId}/watch', async (ctx, { id, http }) => {
    const repo = await getRepo(ctx, id());
    const conversationId = parseInput(ConversationId, http.req.param('conversationId'));
    return presentSession(ctx, await watchConversation(ctx, repo, conversationId));
  }),
];
