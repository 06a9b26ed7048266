import { Failure } from '@farhand/protocol';
import { type Route, route } from '../../http/route.ts';
import { sendAttachment } from './send.ts';

export const attachmentRoutes: Route[] = [
  route('POST /v1/sessions/{id}/attachments', async (ctx, { id, query, http }) => {
    if (/^multipart\/form-data/i.test(http.req.header('content-type') ?? ''))
      throw new Failure('invalid_request', "Send the file's bytes as the whole body, and not as a form.");
    return sendAttachment(ctx, id(), {
      name: query.name,
      declaredBytes: Number(http.req.header('content-length') ?? 0),
      // Left whole by a refusal, since destroying it would take the answer's socket too.
      content: http.env.incoming.iterator({ destroyOnReturn: false }),
    });
  }),
];
