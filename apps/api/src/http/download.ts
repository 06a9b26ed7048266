import type { HttpContext } from './route.ts';

/** A file of JSON Lines, made as the client reads it. A failure part-way breaks the connection, so that it cannot pass for whole. */
export function downloadLines(http: HttpContext, name: string, records: AsyncIterator<unknown>): Response {
  const lines = new ReadableStream<string>({
    async pull(controller) {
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
