import { Attachment, AttachmentQuery } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { sendAttachment } from './send.ts';

export const attachmentRoutes: Route[] = [
  route(
    {
      method: 'post',
      path: '/v1/sessions/{id}/attachments',
      summary: "Put the body, as a file, in the session's private folder on its machine",
      query: AttachmentQuery,
      upload: true,
      result: Attachment,
      status: 201,
    },
    (ctx, { id, query, http }) =>
      sendAttachment(ctx, id(), {
        name: query.name,
        declaredBytes: Number(http.req.header('content-length') ?? 0),
        // Left whole by a refusal, since destroying it would take the answer's socket too.
        content: http.env.incoming.iterator({ destroyOnReturn: false }),
      }),
  ),
];
