// Where previews share one origin, a tab that still shows the last one would send its clicks to the next. No request
// tells one tab from another, so a service worker, which lives for a moment, leads those tabs away.
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { html, raw } from 'hono/html';

export const WORKER_PATH = '/.farhand/worker.js';
export const REPLACED_PATH = '/.farhand/replaced';
/** A tab may ask its person before it leaves. */
const DEADLINE_MS = 3000;

const WORKER = `onmessage = (event) => event.waitUntil((async () => {
  await clients.claim();
  const others = (await clients.matchAll()).filter(({ id }) => id !== event.source.id);
  await Promise.allSettled([...others.map((tab) => tab.navigate('${REPLACED_PATH}')), registration.unregister()]);
  event.source.postMessage('done');
})());`;

const SCRIPT = `const go = () => location.replace(document.querySelector('a').href);
setTimeout(go, ${DEADLINE_MS});
(async () => {
  const { serviceWorker } = navigator;
  serviceWorker.onmessage = go;
  await serviceWorker.register('${WORKER_PATH}', { scope: '/' });
  (await serviceWorker.ready).active.postMessage('go');
})().catch(go);`;

export function sendWorker(response: ServerResponse): void {
  const headers = { 'Content-Type': 'text/javascript', 'Service-Worker-Allowed': '/', 'Cache-Control': 'no-store' };
  response.writeHead(200, headers).end(WORKER);
}

/** A script has no tabs, and gets a plain redirect. */
export function isFromTab({ headers }: IncomingMessage): boolean {
  return headers['sec-fetch-dest'] === 'document';
}

/** Leads this origin's other tabs to `REPLACED_PATH`, and then this one to `next`. */
export function showSwitch(response: ServerResponse, headers: OutgoingHttpHeaders, next: string): void {
  const page = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Opening the preview</title>
<a href="${next}">Opening the preview…</a>
<script>${raw(SCRIPT)}</script>
</html>`;
  response.writeHead(200, { ...headers, 'Content-Type': 'text/html; charset=utf-8' }).end(String(page));
}
