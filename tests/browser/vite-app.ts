import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Locator, Page } from 'playwright-core';
import { expect } from 'vitest';
import { expectText, typeInTerminal } from './browser.ts';

export const START_VITE = `${process.execPath} ${fileURLToPath(new URL('../../node_modules/vite/bin/vite.js', import.meta.url))}`;

const PAGE = `<!doctype html><title>Shop</title><h1></h1>
<form method="post" action="/order"><input name="item" value="tea"><button>Order</button></form>
<script type="module" src="/main.js"></script>`;

const MAIN = `import { title } from './title.js';
const show = (text) => (document.querySelector('h1').textContent = text);
show(title);
import.meta.hot.accept('./title.js', (changed) => show(changed.title));`;

/** It changes no setting. Its one plugin stands for the app's own server, with the usual check against forged posts. */
const CONFIG = `import { appendFileSync } from 'node:fs';
const note = ({ url, headers }) => appendFileSync('.git/requests', JSON.stringify({ url, headers }) + '\\n');
function serve(request, response, next) {
  note(request);
  if (request.url !== '/order') return next();
  const own = 'http://' + request.headers.host;
  if (request.headers.origin !== own) return response.writeHead(403).end('Forged');
  request.on('data', (form) => response.writeHead(303, { location: own + '/?' + form, 'set-cookie': 'cart=1' }).end());
}
function configureServer({ middlewares, httpServer }) {
  middlewares.use(serve);
  httpServer.on('upgrade', note);
}
export default { plugins: [{ name: 'shop', configureServer }] };`;

export const portsBar = (page: Page) => page.getByRole('region', { name: 'Ports' });

/** The tab that a tap on `control` opens, once it has left the blank page. */
export async function tabFrom(control: Locator, tap = () => control.click()): Promise<Page> {
  const [tab] = await Promise.all([control.page().context().waitForEvent('page'), tap()]);
  await tab.waitForURL(/^http/);
  return tab;
}

/** A small app in a git checkout, served by the real Vite. */
export class ViteApp {
  readonly dir: string;
  port = 0;

  constructor(dir: string) {
    this.dir = dir;
    const files = { 'index.html': PAGE, 'main.js': MAIN, 'vite.config.mjs': CONFIG };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
    this.setTitle('Shop');
  }

  setTitle = (title: string) => writeFileSync(join(this.dir, 'title.js'), `export const title = '${title}';`);
  button = (page: Page) => portsBar(page).getByRole('button', { name: /^\d+ · vite$/ });

  /** Every request and upgrade that reached it. */
  requests(): { url: string; headers: Record<string, string> }[] {
    const file = join(this.dir, '.git/requests');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').trimEnd().split('\n') : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Types the command in the session's shell, and waits for the page to show its port. */
  async start(page: Page, flags = ''): Promise<void> {
    await typeInTerminal(page, `${START_VITE} ${flags}`);
    this.port = Number.parseInt(await this.button(page).innerText(), 10);
  }

  /** Resolves once the new tab's hot reload is connected. */
  async open(page: Page): Promise<Page> {
    this.port = Number.parseInt(await this.button(page).innerText(), 10);
    const connected = page.context().waitForEvent('console', (line) => line.text() === '[vite] connected.');
    return (await Promise.all([tabFrom(this.button(page)), connected]))[0];
  }

  /** One tap opens it, an edit shows with no reload, and a form is taken. Returns the tab. */
  async expectToWork(page: Page): Promise<Page> {
    const tab = await this.open(page);
    const { origin } = new URL(tab.url());
    expect(origin).not.toBe(new URL(page.url()).origin);
    await expectText(tab.locator('h1')).toMatch(/^Shop/);
    expect(await tab.evaluate(() => [window.opener, document.referrer])).toEqual([null, '']);

    // On one machine, Vite's client could also have dialled the dev server directly.
    const socket = this.requests().findLast(({ headers }) => headers['sec-websocket-protocol'] === 'vite-hmr');
    expect(socket.headers.origin).toBe(`http://localhost:${this.port}`);
    await tab.getByRole('textbox').fill('coffee');
    const title = `Shop ${crypto.randomUUID()}`;
    await tab.evaluate(() => Object.assign(window, { isFirstLoad: true }));
    this.setTitle(title);
    await expectText(tab.locator('h1')).toBe(title);
    expect(await tab.evaluate('window.isFirstLoad')).toBe(true);

    await tab.getByRole('button', { name: 'Order' }).click();
    await tab.waitForURL(`${origin}/?item=coffee`);
    await expectText(tab.locator('h1')).toBe(title);
    // It gets its own cookie back, and never one of Farhand's.
    const cookies = this.requests().flatMap(({ headers }) => headers.cookie ?? []);
    expect([...new Set(cookies)]).toEqual(['cart=1']);
    return tab;
  }
}
