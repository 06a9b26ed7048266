import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { ERROR_STATUS, type Failure } from '@farhand/protocol';
import { html, raw } from 'hono/html';

const RETRY_SECONDS = 3;

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.55 system-ui, sans-serif }
  body { display: grid; place-items: center; min-height: 90vh; margin: 0; background: light-dark(#f4f4f6, #0a0b0d) }
  main { max-width: 30rem; padding: 1.5rem; overflow-wrap: anywhere; color: light-dark(#4c4f5c, #b4b7c2) }
  h1 { font-size: 1.25rem; margin: 0; color: light-dark(#1a1b22, #ecedf1) }
  a { display: inline-block; padding: .7rem 1rem; border-radius: 8px; background: #5157d6; color: #fff; text-decoration: none }`;

/** It may pass without anyone opening the preview again. */
function isPassing({ code }: Failure): boolean {
  return code === 'unavailable' || code === 'runner_offline';
}

function statusOf(failure: Failure): number {
  return isPassing(failure) ? ERROR_STATUS.unavailable : ERROR_STATUS[failure.code];
}

function titleOf({ code }: Failure): string {
  if (code === 'runner_offline') return 'The machine is offline';
  if (code === 'unavailable') return 'The dev server is not answering';
  return code === 'unauthorized' ? 'This preview is not open' : 'This preview cannot be shown';
}

/** Farhand's own page in place of the dev server's. `consoleUrl` is where the person can open the preview again. */
export function showFailure(
  request: IncomingMessage,
  response: ServerResponse,
  failure: Failure,
  consoleUrl: string,
): void {
  const retries = isPassing(failure) && request.method === 'GET';
  const page = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${titleOf(failure)} · Farhand</title>
<style>${raw(STYLE)}</style>
<main>
<h1>${titleOf(failure)}</h1>
<p>${failure.message.split('`').map((part, at) => (at % 2 ? html`<code>${part}</code>` : part))}</p>
${retries ? html`<p>This page tries again by itself.</p>` : ''}
<a href="${consoleUrl}">Back to Farhand</a>
</main>
</html>`;
  response.writeHead(statusOf(failure), {
    'Content-Type': 'text/html; charset=utf-8',
    'Content-Security-Policy': "default-src 'none'; style-src 'unsafe-inline'",
    'Cache-Control': 'no-store',
    ...(retries && { Refresh: RETRY_SECONDS }),
    // The rest of its body is never read.
    ...(!request.complete && { Connection: 'close' }),
  });
  response.end(String(page));
}

export function refuseUpgrade(socket: Socket, failure: Failure): void {
  const status = statusOf(failure);
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
  socket.destroySoon();
}
