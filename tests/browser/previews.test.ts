import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '@farhand/db/embedded';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect } from 'vitest';
import { story } from '../support/story.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn, terminalRows, timeline, typeInTerminal } from './browser.ts';
import { Transcript } from './transcript.ts';
import { portsBar, tabFrom, ViteApp } from './vite-app.ts';

const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };
const MANY_PORTS = `for (let n = 0; n < 6; n++) require('net').createServer().listen(0, '127.0.0.1');`;

describeInChromium('previews, on loopback', (openPage) => {
  let tenant: Tenant;
  let app: ViteApp;
  let desk: Page;
  let phone: Page;
  let sessionId: string;

  beforeAll(async () => {
    tenant = await startTenant();
    app = new ViteApp(tenant.repo.path);
    sessionId = (await tenant.api.startSession(tenant.repo.id)).id;
  });
  afterAll(() => tenant?.close());

  async function visit(id: string, options?: object): Promise<Page> {
    const page = await openPage({ serviceWorkers: 'allow', ...options });
    await signIn(page, tenant);
    await page.goto(`${tenant.url}/sessions/${id}`);
    return page;
  }
  const dialog = (page: Page) => page.getByRole('dialog');
  const tabCount = (page: Page) => page.context().pages().length;
  const pathOf = (tab: Page) => tab.url().replace(/^http:\/\/p\d+-\w+\.localhost:\d+/, '');

  /** The middle of the last character of `text`, on the lowest row that has it. */
  async function placeInTerminal(page: Page, text: string): Promise<[number, number]> {
    await expectText(terminalRows(page)).toContain(text);
    return terminalRows(page).evaluate((rows, wanted) => {
      const row = [...rows.children].findLast(({ textContent }) => textContent.includes(wanted));
      let offset = row.textContent.indexOf(wanted) + wanted.length - 1;
      const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
      while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
      const range = new Range();
      range.setStart(walker.currentNode, offset);
      range.setEnd(walker.currentNode, offset + 1);
      const { x, y, width, height } = range.getBoundingClientRect();
      return [x + width / 2, y + height / 2];
    }, text);
  }

  async function auditAtBothWidths(tab: Page, screen: string): Promise<void> {
    for (const width of [1280, 390]) {
      await tab.setViewportSize({ width, height: 800 });
      await audit(tab, screen);
    }
  }

  story("opens a real Vite app from the session's page, and says why when it cannot", (step) => {
    let watchId: string;
    let deadPort: number;

    step('shows the port of a server that is started in the shell, and follows the link that it prints', async () => {
      desk = await visit(sessionId);
      // Another file's Vite could take the default port once this one has quit. If this port is taken, Vite finds the next.
      await app.start(desk, '--port 6173');
      const place = await placeInTerminal(desk, `http://localhost:${app.port}`);
      const tab = await tabFrom(terminalRows(desk), () => desk.mouse.click(...place));
      await expectText(tab.locator('h1')).toMatch(/^Shop/);
      expect(pathOf(tab)).toBe('/');
      await tab.close();
    });

    step('opens it with one tap, hot-reloads it and takes its form', async () => {
      await (await app.expectToWork(desk)).close();
      // Vite clears its screen, whose faint text is not ours to audit.
      await typeInTerminal(desk, 'c');
    });

    step('does the same on a phone, also for an address that wraps and for a hyperlink', async () => {
      const shell = await tenant.api.startSession(tenant.repo.id);
      phone = await visit(shell.id, PHONE);
      const opened = await tabFrom(app.button(phone), () => app.button(phone).tap());
      await expectText(opened.locator('h1')).toMatch(/^Shop/);
      await opened.close();

      const query = `?q=${'a'.repeat(30)}`;
      const hyperlink = String.raw`\e]8;;http://localhost:${app.port}/behind\aShop\e]8;;\a`;
      await typeInTerminal(
        phone,
        String.raw`clear; printf '日本 127.0.0.1:${app.port}/${query}#e%s.\n${hyperlink}\n' nd`,
      );
      for (const [text, path] of [
        ['#end', `/${query}#end`],
        ['Shop', '/behind'],
      ]) {
        await expectText(terminalRows(phone)).toContain('#end');
        const place = await placeInTerminal(phone, text);
        const tab = await tabFrom(terminalRows(phone), () => phone.touchscreen.tap(...place));
        expect(pathOf(tab)).toBe(path);
        await tab.close();
      }
    });

    step('keeps many ports to one line, and offers the command that forwards each', async () => {
      const { height } = await portsBar(phone).boundingBox();
      writeFileSync(join(app.dir, 'many.cjs'), MANY_PORTS);
      await typeInTerminal(phone, `clear; ${process.execPath} many.cjs`);
      for (const [page, more] of [
        [desk, '3 more'],
        [phone, '5 more'],
      ] as const) {
        await portsBar(page).getByRole('button', { name: more }).waitFor();
        await audit(page, 'many-ports');
        await portsBar(page).getByRole('button', { name: more }).click();
        expect(await dialog(page).getByRole('listitem').count()).toBe(7);
        await expectText(dialog(page)).toContain(
          `farhand forward ${page.url().match(/sessions\/(\w+)/)[1]} ${app.port}`,
        );
        await audit(page, 'ports-dialog');
        await page.keyboard.press('Escape');
      }
      expect((await portsBar(phone).boundingBox()).height).toBe(height);
    });

    step('follows each kind of link in a reply', async () => {
      const { port } = app;
      deadPort = await freePort();
      const reply = [
        `It is on http://localhost:${port}/a?b=1#c. See [the cart](http://0.0.0.0:${port}/cart),`,
        `or run \`curl http://127.0.0.1:${port}/code\`.`,
        `\n\nAlso **localhost:${port}/bare** and http://[::1]:${port}/six, \n\`\`\`\n  Local: http://localhost:${port}/fenced\n\`\`\`\nNot [this](http://localhost:${deadPort}).`,
      ];
      watchId = await new Transcript(tenant).prompt('go').reply(reply.join(' ')).watch(2);
      await phone.goto(`${tenant.url}/sessions/${watchId}`);
      const links = timeline(phone).getByTitle(/^Open a preview/);
      await expect.poll(() => links.count()).toBe(7);
      await audit(phone, 'preview-links');
      const paths = [];
      for (const link of (await links.all()).slice(0, 6)) {
        const tab = await tabFrom(link);
        paths.push(pathOf(tab));
        await tab.close();
      }
      expect(paths).toEqual(['/a?b=1#c', '/cart', '/code', '/bare', '/six', '/fenced']);
    });

    step('shows a refusal in the console, and leaves no blank tab', async () => {
      await timeline(phone).getByRole('link', { name: 'this' }).click();
      await expectText(dialog(phone)).toMatch(new RegExp(`Port ${deadPort} did not open.*Start`, 'is'));
      await expect.poll(() => tabCount(phone)).toBe(1);
      await audit(phone, 'preview-refused');
      const late = await tenant.api.startSession(tenant.repo.id);
      const serve = `require('http').createServer((_, r) => r.end('late')).listen(${deadPort}, '127.0.0.1')`;
      await tenant.api.tool('send_to_cli', { session: late.id, text: `${process.execPath} -e "${serve}"` });
      await expect
        .poll(() => tenant.api.list('GET /v1/sessions/{id}/ports', late))
        .toContainEqual(expect.objectContaining({ port: deadPort }));
      const tab = await tabFrom(dialog(phone).getByRole('button', { name: 'Try again' }));
      await expectText(tab.locator('body')).toBe('late');
      await tab.close();

      await phone.evaluate('window.open = () => void (window.openedIn = window.event?.type)');
      await app.button(phone).click();
      await expectText(dialog(phone)).toContain('Allow pop-ups');
      expect(await phone.evaluate('window.openedIn')).toBe('click');
    });

    step('tells a viewer why a link does not open, and closes a preview whose share is taken back', async () => {
      const mate = await tenant.addMember('mate');
      const share = { id: watchId, userId: mate.userId };
      await tenant.api.call('PUT /v1/sessions/{id}/shares/{userId}', { ...share, body: { access: 'view' } });
      const page = await openPage({ serviceWorkers: 'allow' });
      const asked: string[] = [];
      page.on('request', (request) => /\/(ports|previews)$/.test(request.url()) && asked.push(request.url()));
      await signIn(page, mate as Tenant);
      await page.goto(`${tenant.url}/sessions/${watchId}`);
      await timeline(page)
        .getByTitle(/^Open a preview/)
        .first()
        .click();
      await expectText(dialog(page)).toMatch(/needs the right to drive.*share it to drive/);
      expect([tabCount(page), asked]).toEqual([1, []]);
      await audit(page, 'preview-view-only');

      await tenant.api.call('PUT /v1/sessions/{id}/shares/{userId}', {
        ...share,
        id: sessionId,
        body: { access: 'drive' },
      });
      await page.goto(`${tenant.url}/sessions/${sessionId}`);
      const tab = await app.open(page);
      const lost = tab.waitForEvent('console', (line) => line.text().includes('server connection lost'));
      await tenant.api.call('DELETE /v1/sessions/{id}/shares/{userId}', { ...share, id: sessionId });
      await lost;
      expect(await tab.evaluate(async () => (await fetch('/title.js')).status)).toBe(403);
      await tab.reload();
      await expectText(tab.locator('body')).toContain('you may no longer drive');
      await page.context().close();
    });

    step('has a page for a used ticket, for a dev server that is down, and for a machine that is offline', async () => {
      const { url } = await tenant.api.call('POST /v1/sessions/{id}/previews', {
        id: sessionId,
        body: { port: app.port },
      });
      const tab = await phone.context().newPage();
      await tab.goto(url);
      const { origin } = new URL(url);
      await tab.goto(url);
      await expectText(tab.locator('body')).toContain('This link works once');
      await auditAtBothWidths(tab, 'preview-used-ticket');

      await typeInTerminal(desk, 'q');
      await app.button(desk).waitFor({ state: 'detached' });
      await tab.goto(origin);
      await expectText(tab.locator('body')).toMatch(new RegExp(`Nothing.*${app.port}`));
      await auditAtBothWidths(tab, 'preview-down');

      await tenant.killRunner();
      await tenant.machine.waitUntil('offline');
      await tab.goto(origin);
      await expectText(tab.locator('body')).toContain('offline');
      await auditAtBothWidths(tab, 'preview-offline');
      await tab.close();

      await portsBar(phone).waitFor({ state: 'detached' });
      await phone.reload();
      await timeline(phone)
        .getByTitle(/^Open a preview/)
        .first()
        .click();
      await expectText(dialog(phone)).toContain('is not online');
      expect(tabCount(phone)).toBe(1);
    });
  });
});
