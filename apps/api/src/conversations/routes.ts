import { Conversation, ConversationId, Page, Session } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { parseInput } from '../platform/parse-input.ts';
import { getRepo } from '../repos/find.ts';
import { presentSession } from '../sessions/list.ts';
import { listConversations } from './list.ts';
import { watchConversation } from './watch.ts';

const path = '/v1/repos/{id}/conversations';

export const conversationRoutes: Route[] = [
  route(
    {
      method: 'get',
      path,
      summary: "The agents' own conversations in a repo's folder, newest first",
      result: Page(Conversation),
    },
    async (ctx, { id }) => ({ items: await listConversations(ctx, await getRepo(ctx, id())), next: null }),
  ),

  route(
    {
      method: 'post',
      path: `${path}/{conversationId}/watch`,
      summary: 'Follow a conversation read-only, starting no process',
      result: Session,
    },
    async (ctx, { id, http }) => {
      const repo = await getRepo(ctx, id());
      const conversationId = parseInput(ConversationId, http.req.param('conversationId'));
      return presentSession(ctx, await watchConversation(ctx, repo, conversationId));
    },
  ),
];
