import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { compress } from 'hono/compress';
import { html } from 'hono/html';

/** The console's files, and its one page for every other path, so that a deep link opens. */
export function consoleApp(folder: string, basePath: string): Hono {
  return new Hono()
    .use(compress())
    .get('/assets/*', async (http, next) => {
      // A built asset's name holds a hash of its content.
      const file = await serveStatic({ root: folder })(http, async () => {});
      file?.headers.set('Cache-Control', 'public, max-age=31536000, immutable');
      return file ?? next();
    })
    .get('/:file{[^/]+\\.(?!html$)\\w+}', serveStatic({ root: folder }))
    .get('*', async (http) => {
      if (/^\/(v1|assets|install|oauth2|\.well-known)(\/|$)/.test(http.req.path)) return http.notFound();
      const page = await readFile(join(folder, 'index.html'), 'utf8');
      const base = String(await html`<base href="${basePath}/">`);
      return http.html(
        page.replace(/<base href="\/"\s*\/?>/, () => base),
        200,
        { 'Cache-Control': 'no-cache' },
      );
    });
}
