import { Failure } from '@farhand/protocol';
import { identify } from '../accounts/authenticate.ts';
import type { MemberContext } from '../platform/context.ts';
import type { HttpContext } from './route.ts';

/** A slow reader can keep a download going for as long as it likes, so it is judged again this often. */
const RECHECK_MS = 1000;

async function requireSameRights(ctx: MemberContext, http: HttpContext): Promise<void> {
  const { orgId, role } = await identify(ctx, http.req.raw.headers);
  if (orgId !== ctx.orgId || role !== ctx.role)
    throw new Failure('forbidden', 'Your role has changed. Start the download again.');
}

/** A file of JSON Lines, made as the client reads it. A failure part-way breaks the connection, so that it cannot pass for whole. */
export function downloadLines(
  ctx: MemberContext,
  http: HttpContext,
  name: string,
  records: AsyncIterator<unknown>,
): Response {
  let checkedAt = performance.now();
  const lines = new ReadableStream<string>({
    async pull(controller) {
      if (performance.now() - checkedAt >= RECHECK_MS) {
        await requireSameRights(ctx, http);
        checkedAt = performance.now();
      }
      const { done, value } = await records.next();
      if (done) controller.close();
      else controller.enqueue(`${JSON.stringify(value)}\n`);
    },
  });
  return http.body(lines.pipeThrough(new TextEncoderStream()), 200, {
    'Content-Type': 'application/jsonl; charset=utf-8',
    'Content-Disposition': `attachment; filename="${name}.jsonl"`,
  });
}
