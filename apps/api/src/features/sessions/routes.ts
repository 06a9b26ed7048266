import { ConversationId } from '@farhand/protocol';
import { listConversations } from '../../fleet/repos/conversations.ts';
import { getRepo } from '../../fleet/repos/find.ts';
import { onePage, type Route, route } from '../../http/route.ts';
import { timelineRoutes } from '../../http/timeline-routes.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { noteAttention } from '../../session/activity.ts';
import { changeSession } from '../../session/change.ts';
import { getSession, visibleSession } from '../../session/find.ts';
import { deleteSession } from '../../session/lifecycle/delete.ts';
import { resumeSession } from '../../session/lifecycle/resume.ts';
import { startSession } from '../../session/lifecycle/start.ts';
import { stopSession } from '../../session/lifecycle/stop.ts';
import { watchConversation } from '../../session/lifecycle/watch.ts';
import { cancelMessage, sendMessageNow } from '../../session/messages/change.ts';
import { clearDraft } from '../../session/messages/clear-draft.ts';
import { getMessage, listFixRequests, listPendingMessages } from '../../session/messages/read.ts';
import { sendMessage } from '../../session/messages/send.ts';
import { interruptSession } from '../../session/steer.ts';
import { getTurn, listTurns } from '../../session/turns/read.ts';
import { attendSession } from './attend.ts';
import { listSessions, presentSession } from './list.ts';
import { listShelf, readOverview } from './overview.ts';

export const sessionRoutes: Route[] = [
  route('GET /v1/sessions', (ctx, { query }) => listSessions(ctx, query)),
  route('POST /v1/sessions', async (ctx, { body }) =>
    presentSession(ctx, await startSession(ctx, body, { about: body.about })),
  ),
  route('GET /v1/sessions/{id}', (ctx, { id }) => presentSession(ctx, id())),
  route('POST /v1/sessions/{id}/stop', async (ctx, { id }) => {
    await stopSession(ctx, await getSession(ctx, id()));
    return presentSession(ctx, id());
  }),
  route('POST /v1/sessions/{id}/interrupt', async (ctx, { id }) => {
    await interruptSession(ctx, id());
    return presentSession(ctx, id());
  }),
  route('GET /v1/sessions/{id}/turns', (ctx, { id, query }) => listTurns(ctx, id(), query)),
  route('GET /v1/sessions/{id}/turns/{turnId}', (ctx, { id }) => getTurn(ctx, id(), id('turnId'))),
  route('POST /v1/sessions/{id}/seen', async (ctx, { id }) => noteAttention(ctx, (await getSession(ctx, id())).id)),
  route('GET /v1/sessions/{id}/seen/socket', (ctx, { id, http }) => attendSession(ctx, http, id())),
  route('DELETE /v1/sessions/{id}', (ctx, { id }) => deleteSession(ctx, id())),
  route('PATCH /v1/sessions/{id}', async (ctx, { id, body }) => {
    await changeSession(ctx, id(), body);
    return presentSession(ctx, id());
  }),
  route('POST /v1/sessions/{id}/resume', async (ctx, { id }) => presentSession(ctx, await resumeSession(ctx, id()))),
  route('GET /v1/overview', (ctx) => readOverview(ctx)),
  route('GET /v1/overview/ended', (ctx, { query }) => listShelf(ctx, query)),
  ...timelineRoutes('sessions', visibleSession),
  route('GET /v1/repos/{id}/conversations', async (ctx, { id }) =>
    onePage(await listConversations(ctx, await getRepo(ctx, id()))),
  ),
  route('POST /v1/repos/{id}/conversations/{conversationId}/watch', async (ctx, { id, http }) => {
    const repo = await getRepo(ctx, id());
    const conversationId = parseInput(ConversationId, http.req.param('conversationId'));
    return presentSession(ctx, await watchConversation(ctx, repo, conversationId));
  }),
  route('POST /v1/sessions/{id}/messages', async (ctx, { id, body }) => {
    await sendMessage(ctx, id(), { ...body, origin: 'person' });
    return getMessage(ctx, id(), body.id);
  }),
  route('GET /v1/sessions/{id}/messages', async (ctx, { id, query: { handOver } }) =>
    onePage(await (handOver ? listFixRequests(ctx, id(), handOver) : listPendingMessages(ctx, id()))),
  ),
  route('GET /v1/sessions/{id}/messages/{messageId}', (ctx, { id }) => getMessage(ctx, id(), id('messageId'))),
  route('POST /v1/sessions/{id}/messages/{messageId}/cancel', (ctx, { id }) =>
    cancelMessage(ctx, id(), id('messageId')),
  ),
  route('POST /v1/sessions/{id}/messages/{messageId}/now', (ctx, { id }) => sendMessageNow(ctx, id(), id('messageId'))),
  route('POST /v1/sessions/{id}/draft/clear', (ctx, { id }) => clearDraft(ctx, id())),
];
