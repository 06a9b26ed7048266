import { createHash, X509Certificate } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@farhand/db/embedded';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { makeCertificate, manualLocations, NGINX, runNginx } from '../laptop/support/nginx.ts';
import { describeWith } from '../laptop/support/stand-in.ts';
import { scratchFolder } from '../support/cli.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn, typeInTerminal } from './browser.ts';
import { portsBar, START_VITE, tabFrom, ViteApp } from './vite-app.ts';

const HOST = 'farhand.test';
/** Two servers with the same paths, whose answers may all be kept for ever. */
const TWINS = `const [, , ...ports] = process.argv;
for (const port of ports) require('http').createServer(({ url, headers }, response) => {
  if (url === '/login') response.setHeader('set-cookie', 'sid=' + port + '; Path=/; HttpOnly');
  if (url === '/login' || url === '/who') return response.end(headers.cookie);
  const type = url === '/' ? 'text/html' : 'text/javascript';
  response.writeHead(200, { 'content-type': type, 'cache-control': 'public, max-age=31536000, immutable' });
  const stamp = port + ' ' + Math.random();
  response.end(url === '/' ? '<h1>' + stamp + '</h1><h2></h2><script src=/app.js></script>'
    : 'self.document && (document.querySelector("h2").textContent = "' + stamp + '")');
}).listen(port, '127.0.0.1');`;

/** Runs in the previewed page. It makes five requests with GET and two with POST. */
async function callTheApi({ api, id }: { api: string; id: string }) {
  const credentials = 'include';
  const loaded = (element, src: string) =>
    new Promise((resolve) => {
      for (const type of ['load', 'error']) element.addEventListener(type, () => resolve(type));
      document.body.append(Object.assign(element, { src }));
    });
  const outcome = (answer: Promise<Response>) => answer.then((response) => response.text()).catch(() => '');
  const read = await outcome(fetch(`${api}/me`, { credentials }));
  const post = { method: 'POST', mode: 'no-cors', credentials, referrerPolicy: 'no-referrer' } as const;
  await outcome(fetch(`${api}/sessions/${id}/stop`, post));
  await outcome(fetch(`${api}/repos`, { ...post, method: 'GET' }));
  await loaded(new Image(), `${api}/runners`);
  const frame = Object.assign(document.createElement('iframe'), { name: 'frame' });
  await loaded(frame, `${api}/members`);
  const form = Object.assign(document.createElement('form'), {
    method: 'post',
    action: `${api}/chats`,
    target: 'frame',
  });
  document.body.appendChild(form).submit();
  const socket = new WebSocket(`${api.replace('http', 'ws')}/sessions/${id}/terminal`);
  const dialled = await new Promise((resolve) => {
    for (const type of ['open', 'error']) socket.addEventListener(type, () => resolve(type));
  });
  return { read, dialled, framed: frame.contentDocument, opener: window.opener, cookie: document.cookie };
}

describeWith(NGINX, 'previews in each kind of origin', () => {
  const tls = scratchFolder();
  const args = ['--no-proxy-server', `--host-resolver-rules=MAP ${HOST} 127.0.0.1, MAP *.${HOST} 127.0.0.1`];
  beforeAll(() => {
    // With an error in its certificate, Chromium would cache nothing, so it is told to trust this key.
    const { publicKey } = new X509Certificate(readFileSync(makeCertificate(tls, [HOST, `*.preview.${HOST}`])));
    const trustedKey = createHash('sha256')
      .update(publicKey.export({ type: 'spki', format: 'der' }))
      .digest('base64');
    args.push(`--ignore-certificate-errors-spki-list=${trustedKey}`);
  });
  afterAll(() => rmSync(tls, { recursive: true, force: true }));

  describeInChromium(
    'in Chromium',
    (openPage) => {
      let stack: Stack;
      let nginx;
      let app: ViteApp;
      let sessionId: string;
      let [port, otherPort] = [0, 0];

      beforeAll(async () => {
        [stack, port, otherPort] = await Promise.all([startStack(), freePort(), freePort()]);
        const locations = manualLocations(stack.url);
        nginx = await runNginx(tls, [
          [port, `server_name ${HOST}; ${locations.console} ${locations.previews}`],
          [port, `server_name *.preview.${HOST}; ${locations.previews}`],
          [otherPort, locations.previews],
        ]);
        app = new ViteApp(stack.repo.path);
        sessionId = (await stack.api.startSession(stack.repo.id)).id;
        await stack.api.tool('send_to_cli', { text: START_VITE });
      });
      afterAll(async () => {
        await nginx?.stop();
        await stack?.close();
      });

      /** Restarts the server with these addresses, and opens the session there. Returns the page and the API's address. */
      async function consoleAt(publicUrl: string, previewUrl: string): Promise<[Page, string]> {
        const { FARHAND_PUBLIC_URL = '', FARHAND_PREVIEW_URL = '' } = stack.serverEnv;
        if (FARHAND_PUBLIC_URL !== publicUrl || FARHAND_PREVIEW_URL !== previewUrl) {
          await stack.restartServer({ FARHAND_PUBLIC_URL: publicUrl, FARHAND_PREVIEW_URL: previewUrl });
          await stack.machine.waitUntil('online');
        }
        const page = await openPage({ serviceWorkers: 'allow' });
        onTestFinished(() => page.context().close());
        await signIn(page, stack);
        await page.goto(`${publicUrl || stack.url}/sessions/${sessionId}`);
        return [page, `${publicUrl || stack.url}/v1`];
      }
      const behindNginx = () => `https://${HOST}:${port}`;

      async function expectNoWayToTheApi(page: Page, tab: Page, api: string): Promise<void> {
        const from = stack.server.stdout.length;
        const refused = () =>
          (stack.server.stdout.slice(from).match(/^.*"status":403.*\n/gm) ?? []).map((line) => JSON.parse(line).method);
        const got = await tab.evaluate(callTheApi, { api, id: sessionId });
        expect(got).toEqual({ read: '', dialled: 'error', framed: null, opener: null, cookie: 'cart=1' });
        await expect.poll(() => refused().sort().join()).toBe('GET,GET,GET,GET,GET,POST,POST');
        await tab.evaluate((url) => location.assign(url), `${api}/tokens`);
        await expectText(tab.locator('body')).toContain('origin_not_allowed');
        expect(await stack.api.list('GET /v1/chats')).toEqual([]);
        expect(await stack.api.list('GET /v1/sessions', { query: { state: 'ended' } })).toEqual([]);
        // The person was signed in all along.
        expect(await page.evaluate(async (url) => (await fetch(url)).status, `${api}/tokens`)).toBe(200);
      }

      it('works on a name under localhost, and cannot call the API', async () => {
        const [page, api] = await consoleAt('', '');
        const tab = await app.expectToWork(page);
        expect(tab.url()).toMatch(/^http:\/\/[^.]+\.localhost:/);
        await expectNoWayToTheApi(page, tab, api);
      });

      it("works under a wildcard of the console's own site, and cannot call the API", async () => {
        const [page, api] = await consoleAt(`${behindNginx()}/tools/agents`, `https://*.preview.${HOST}:${port}`);
        const tab = await app.expectToWork(page);
        expect(tab.url()).toContain(`.preview.${HOST}:${port}/`);
        await expectNoWayToTheApi(page, tab, api);
      });

      it("works on another port of the console's own host, and cannot call the API", async () => {
        const [page, api] = await consoleAt(behindNginx(), `https://${HOST}:${otherPort}`);
        const tab = await app.expectToWork(page);
        expect(new URL(tab.url()).origin).toBe(`https://${HOST}:${otherPort}`);
        // Here the browser does send the console's cookie to the preview.
        const sent = await page.context().cookies(tab.url());
        expect(sent.filter(({ name }) => /farhand-(?!preview)/.test(name))).not.toEqual([]);
        await expectNoWayToTheApi(page, tab, api);
      });

      it('shows nothing of one preview in the next, where they share an origin', async () => {
        const [page] = await consoleAt(behindNginx(), `https://${HOST}:${otherPort}`);
        const ports = await Promise.all([freePort(), freePort()]);
        writeFileSync(join(app.dir, 'twins.cjs'), TWINS);
        const shell = await stack.api.startSession(stack.repo.id);
        await page.goto(`${behindNginx()}/sessions/${shell.id}`);
        await typeInTerminal(page, `${process.execPath} twins.cjs ${ports.join(' ')}`);
        async function open(twin: number) {
          const tab = await tabFrom(portsBar(page).getByRole('button', { name: `${twin} ·` }));
          await tab.locator('h2:not(:empty)').waitFor();
          return tab;
        }
        const stamps = (tab: Page) => tab.locator('h1, h2').allInnerTexts();

        const first = await open(ports[0]);
        const shown = await stamps(first);
        const installed = await first.evaluate(async () => {
          localStorage.setItem('secret', 'of the first');
          await (await caches.open('first')).add('/');
          return navigator.serviceWorker.register('/worker.js').then(Boolean, String);
        });
        expect(installed).toContain('403');
        const again = await open(ports[0]);
        expect(await stamps(again), 'the cache is in use').toEqual(shown);
        expect(await again.evaluate(() => localStorage.length)).toBe(1);

        const sent = (tab: Page, path: string) => tab.evaluate(async (url) => (await fetch(url)).text(), path);
        await sent(again, '/login');
        expect(await sent(again, '/who')).toBe(`sid=${ports[0]}`);

        const second = await open(ports[1]);
        expect(await sent(second, '/who')).toBe('');
        expect((await stamps(second)).map(Number.parseFloat)).toEqual([ports[1], ports[1]]);
        expect(await second.evaluate(async () => [localStorage.length, await caches.keys()])).toEqual([0, []]);
        // Their clicks would reach the second.
        for (const tab of [first, again]) await expectText(tab.locator('main')).toContain('You opened another preview');
        expect(await second.evaluate(() => navigator.serviceWorker.getRegistrations())).toEqual([]);
        const back = await open(ports[0]);
        expect((await stamps(back)).map(Number.parseFloat)).toEqual([ports[0], ports[0]]);
        expect(await sent(back, '/who')).toBe(`sid=${ports[0]}`);
        await expectText(second.locator('main')).toContain('You opened another preview');
      });

      it('says what to set where no address can serve the browser, and opens no tab', async () => {
        const [page] = await consoleAt(behindNginx(), '');
        await page.setViewportSize({ width: 390, height: 800 });
        expect(await app.button(page).getAttribute('title')).toContain('FARHAND_PREVIEW_URL');
        await app.button(page).click();
        await expectText(page.getByRole('dialog')).toMatch(/FARHAND_PREVIEW_URL.*--preview-url.*farhand forward/s);
        expect(page.context().pages()).toHaveLength(1);
        await audit(page, 'no-preview-address');
      });
    },
    { args, blocked: /frame-ancestors/ },
  );
});
