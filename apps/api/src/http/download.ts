import { Failure } from '@farhand/protocol';
import { identify } from '../identity/sign-in/authenticate.ts';
import type { MemberContext } from '../session/context.ts';
import type { HttpContext } from './route.ts';

/** A slow reader can keep a download going for as long as it likes, so it is judged again this often. */
const RECHECK_MS = 1000;

async function requireSameRights(ctx: MemberContext, http: HttpContext): Promise<void> {
  const { role } = await identify(ctx, http.req.raw.headers, ctx);
  if (role !== ctx.role) throw new Failure('forbidden', 'Your role has changed. Start the download again.');
}

const TYPES = { jsonl: 'application/jsonl', md: 'text/markdown' };

type Download = { name: string; extension: keyof typeof TYPES; pieces: AsyncIterator<string> };

/** A file that is made as the client reads it. A failure part-way breaks the connection, so that it cannot pass for whole. */
export function download(ctx: MemberContext, http: HttpContext, { name, extension, pieces }: Download): Response {
  let checkedAt = performance.now();
  const text = new ReadableStream<string>({
    async pull(controller) {
      if (performance.now() - checkedAt >= RECHECK_MS) {
        await requireSameRights(ctx, http);
        checkedAt = performance.now();
      }
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  return http.body(text.pipeThrough(new TextEncoderStream()), 200, {
    'Content-Type': `${TYPES[extension]}; charset=utf-8`,
    'Content-Disposition': `attachment; filename="${name}.${extension}"`,
  });
}

async function* toLines(records: AsyncIterable<unknown>): AsyncGenerator<string> {
  for await (const record of records) yield `${JSON.stringify(record)}\n`;
}

export function downloadLines(
  ctx: MemberContext,
  http: HttpContext,
  name: string,
  records: AsyncIterable<unknown>,
): Response {
  return download(ctx, http, { name, extension: 'jsonl', pieces: toLines(records) });
}
