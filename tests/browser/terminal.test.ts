import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { Relay } from '../support/relay.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { describeInChromium, expectText, signIn, terminalRows, terminalStatus, typeInTerminal } from './browser.ts';

const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };

describeInChromium('the terminal', (openPage) => {
  let tenant: Tenant;
  const pages = [];
  beforeAll(async () => {
    tenant = await startTenant();
  });
  afterEach(() => Promise.all(pages.splice(0).map((page) => page.context().close())));
  afterAll(() => tenant?.close());

  const startShell = async () => (await tenant.api.startSession(tenant.repo.id, { engine: 'shell' })).id;
  const send = (session, text) => tenant.api.tool('send_to_cli', { session, text });
  const size = (page) => expectText(page.locator('.screen-facts'));
  const frame = (page) => page.locator('.xterm-frame');
  const overflow = (page) =>
    frame(page).evaluate((box) => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]);
  const shoot = (page, name) =>
    process.env.FARHAND_TEST_SCREENSHOTS &&
    page.screenshot({ path: `${process.env.FARHAND_TEST_SCREENSHOTS}/${name}.png` });

  async function visit(id, options?, url = tenant.url) {
    const page = await openPage(options);
    pages.push(page);
    await signIn(page, tenant);
    await page.goto(`${url}/sessions/${id}`);
    await expectText(terminalStatus(page)).toBe('Live');
    return page;
  }

  async function drag(page, { x = 0, y = 0 }) {
    const session = await page.context().newCDPSession(page);
    const touch = (type, touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
    const box = await frame(page).boundingBox();
    const from = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    await touch('touchStart', [from]);
    for (const share of [0.25, 0.5, 0.75, 1])
      await touch('touchMove', [{ x: from.x + x * share, y: from.y + y * share }]);
    await touch('touchEnd', []);
  }

  it('fits a phone on opening, with no key pressed, and a finger scrolls it back', async () => {
    const id = await startShell();
    const phone = await visit(id, PHONE);
    await size(phone).toMatch(/^4\d×/);
    await send(id, 'seq 300; echo columns-$(tput cols)');
    await expectText(terminalRows(phone)).toMatch(/columns-4\d\b/);
    expect(await overflow(phone)).toEqual([0, 0]);
    await shoot(phone, 'terminal-phone');
    await drag(phone, { y: 150 });
    await expectText(terminalRows(phone)).not.toContain('columns-4');
  });

  it('keeps the size of whoever is using it, and scrolls in a window that is too small for that', async () => {
    const id = await startShell();
    const desk = await visit(id, { viewport: { width: 1280, height: 1400 } });
    await typeInTerminal(desk, 'seq 300; echo end-$((1 + 1))');
    await expectText(terminalRows(desk)).toContain('end-2');
    const [deskSize] = /\d+×\d+/.exec(await desk.locator('.screen-facts').innerText());

    const [phone, small] = [await visit(id, PHONE), await visit(id, { viewport: { width: 800, height: 500 } })];
    for (const page of [phone, small]) await size(page).toContain(deskSize);
    const scrolled = (page) => frame(page).evaluate((box) => ({ left: box.scrollLeft, top: box.scrollTop }));
    await expect.poll(async () => (await scrolled(small)).top).toBeGreaterThan(200);
    await shoot(phone, 'terminal-phone-in-use');
    await frame(small).hover();
    await small.mouse.wheel(0, -5000);
    await expect.poll(() => scrolled(small)).toMatchObject({ top: 0 });
    await drag(phone, { x: -150 });
    await expect.poll(async () => (await scrolled(phone)).left).toBeGreaterThan(50);
    await size(desk).toContain(deskSize);

    await phone.getByRole('button', { name: 'Fit the terminal' }).tap();
    await size(desk).toMatch(/\b4\d×/);
  });

  it('copies a selection with Ctrl-C, interrupts without one, and pastes with Ctrl-V', async () => {
    const page = await visit(await startShell());
    await typeInTerminal(page, 'clear; echo treasure$((6 * 7)); sleep 600; echo slept');
    await expectText(terminalRows(page)).toMatch(/^treasure42/);
    await page.locator('.xterm-screen').dblclick({ position: { x: 20, y: 6 } });
    await page.keyboard.press('Control+c');
    await page.keyboard.type('still');
    await expectText(terminalRows(page)).toMatch(/^treasure42\s+still\s*$/);
    await page.keyboard.press('Control+c');
    await expectText(terminalRows(page)).toMatch(/\^C.*[$#]\s*$/s);
    await page.keyboard.type('echo got-');
    await page.keyboard.press('Control+v');
    await page.keyboard.press('Enter');
    await expectText(terminalRows(page)).toMatch(/^got-treasure42/m);
  });

  it('has Shift-Tab, and a Ctrl that holds for one key', async () => {
    const id = await startShell();
    const page = await visit(id, PHONE);
    await send(id, String.raw`stty raw -echo; printf '\033[?1h<%s>' on; head -c11 | od -An -tx1; stty sane`);
    await expectText(terminalRows(page)).toContain('<on>');
    const tap = (name) => page.getByRole('button', { name, exact: true }).tap();
    for (const name of ['Shift-Tab', 'Ctrl']) await tap(name);
    await page.keyboard.type('rr');
    for (const name of ['Ctrl', 'Left']) await tap(name);
    await expectText(terminalRows(page)).toMatch(/1b\s+5b\s+5a\s+12\s+72\s+1b\s+5b\s+31\s+3b\s+35\s+44/);
  });

  it('shows keys before their echo on a slow link, and never a password', async () => {
    const relay = await Relay.start(tenant.url);
    onTestFinished(relay.close);
    const page = await visit(await startShell(), {}, relay.url);
    const overlay = page.locator('.predicted-echo');
    const drawn = await page.locator('.xterm-screen').evaluateHandle((screen) => {
      const seen = [];
      new MutationObserver(() => {
        const keys = [...screen.querySelectorAll<HTMLElement>('[data-kind="typed"]')].map((cell) => cell.dataset.text);
        if (keys.length > 0) seen.push({ keys: keys.join(''), isText: screen.textContent.includes('§') });
      }).observe(screen, { childList: true, subtree: true });
      return seen;
    });
    async function typeEchoed(keys, shown) {
      await page.keyboard.type(keys);
      await expectText(terminalRows(page)).toMatch(shown);
    }

    await typeInTerminal(page, "PS1='ready> '");
    await expectText(terminalRows(page)).toMatch(/^ready>\s*$/m);
    await typeEchoed('read -n3 -p Go:; read -s; echo " got $REPLY" | tr A-Z a-z\n', /^Go:/m);

    await drawn.evaluate((seen) => seen.splice(0));
    await typeEchoed('yes', /^Go:yes/m);
    await typeEchoed('SECRET\n', /^Go:yes got secret/m);
    expect(await drawn.jsonValue()).toEqual([]);

    // A key that is never answered shows, is no text of the page, and goes away.
    await expectText(terminalRows(page)).toMatch(/secret\s+ready>\s*$/);
    await typeEchoed('ls', /ready> ls\s*$/);
    relay.goDead();
    await page.keyboard.type('§');
    await expect.poll(() => drawn.jsonValue()).toContainEqual({ keys: '§', isText: false });
    await expect.poll(() => overlay.count()).toBe(0);
    await expectText(terminalStatus(page)).toContain('No answer');
    relay.comeBack();
    await expectText(terminalStatus(page)).toContain('Some keys may be missing');
    await page.keyboard.press('Control+u');
    await expectText(terminalStatus(page)).toBe('Live');
  });
});
