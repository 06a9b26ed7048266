import { ClearedDraft, Message, Page, SendMessage } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { cancelMessage, hurryMessage } from './amend.ts';
import { clearDraft } from './clear-draft.ts';
import { getMessage, listPendingMessages } from './read.ts';
import { sendMessage } from './send.ts';

const all = '/v1/sessions/{id}/messages';
const one = `${all}/{messageId}`;

export const messageRoutes: Route[] = [
  route(
    {
      method: 'post',
      path: all,
      summary: 'Send a message. Repeating its id returns the same one',
      body: SendMessage,
      result: Message,
    },
    async (ctx, { id, body }) => {
      await sendMessage(ctx, id(), { ...body, origin: 'person' }, 'pause');
      return getMessage(ctx, id(), body.id);
    },
  ),

  route(
    { method: 'get', path: all, summary: 'The messages still on their way', result: Page(Message) },
    async (ctx, { id }) => ({
      items: await listPendingMessages(ctx, id()),
      next: null,
    }),
  ),

  route({ method: 'get', path: one, summary: 'One message, with its state', result: Message }, (ctx, { id }) =>
    getMessage(ctx, id(), id('messageId')),
  ),

  route({ method: 'post', path: `${one}/cancel`, summary: 'Cancel a queued message', result: Message }, (ctx, { id }) =>
    cancelMessage(ctx, id(), id('messageId')),
  ),

  route(
    {
      method: 'post',
      path: `${one}/now`,
      summary: 'Send a queued message without waiting for the turn to end',
      result: Message,
    },
    (ctx, { id }) => hurryMessage(ctx, id(), id('messageId')),
  ),

  route(
    {
      method: 'post',
      path: '/v1/sessions/{id}/draft/clear',
      summary: 'Save the half-typed text in the terminal to the timeline, and clear it',
      result: ClearedDraft,
    },
    (ctx, { id }) => clearDraft(ctx, id()),
  ),
];
