import { ConversationId } from '@farhand/protocol';
import { listConversations } from '../../fleet/repos/conversations.ts';
import { getRepo } from '../../fleet/repos/find.ts';
import { onePage, type Route, route } from '../../http/route.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { watchConversation } from '../../session/lifecycle/watch.ts';
import { presentSession } from './list.ts';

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
