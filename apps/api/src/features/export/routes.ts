import { shortId } from '@farhand/protocol';
import { download, downloadLines } from '../../http/download.ts';
import { type Route, route } from '../../http/route.ts';
import { auditAlone } from '../../identity/audit.ts';
import { presentSession } from '../sessions/list.ts';
import { exportEvents } from './events.ts';
import { toMarkdown } from './markdown.ts';

export const exportRoutes: Route[] = [
  route('GET /v1/sessions/{id}/export', async (ctx, { id, query, http }) => {
    const session = await presentSession(ctx, id());
    await auditAlone(ctx, 'session.exported', session.id, { format: query.format });
    const [name, events] = [`farhand-session-${shortId(session.id)}`, exportEvents(ctx, session.id)];
    if (query.format === 'jsonl') return downloadLines(ctx, http, name, events);
    return download(ctx, http, { name, extension: 'md', pieces: toMarkdown(session, events) });
  }),
];
