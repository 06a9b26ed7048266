import { onePage, type Route, route } from '../../http/route.ts';
import { cancelMessage, sendMessageNow } from '../../session/messages/change.ts';
import { clearDraft } from '../../session/messages/clear-draft.ts';
import { getMessage, listPendingMessages } from '../../session/messages/read.ts';
import { sendMessage } from '../../session/messages/send.ts';

export const messageRoutes: Route[] = [
  route('POST /v1/sessions/{id}/messages', async (ctx, { id, body }) => {
    await sendMessage(ctx, id(), { ...body, origin: 'person' });
    return getMessage(ctx, id(), body.id);
  }),

  route('GET /v1/sessions/{id}/messages', async (ctx, { id }) => onePage(await listPendingMessages(ctx, id()))),

  route('GET /v1/sessions/{id}/messages/{messageId}', (ctx, { id }) => getMessage(ctx, id(), id('messageId'))),

  route('POST /v1/sessions/{id}/messages/{messageId}/cancel', (ctx, { id }) =>
    cancelMessage(ctx, id(), id('messageId')),
  ),

  route('POST /v1/sessions/{id}/messages/{messageId}/now', (ctx, { id }) => sendMessageNow(ctx, id(), id('messageId'))),

  route('POST /v1/sessions/{id}/draft/clear', (ctx, { id }) => clearDraft(ctx, id())),
];
