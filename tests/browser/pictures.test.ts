import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { addCheckout } from '../support/checkout.ts';
import { png } from '../support/png.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { audit } from './audit.ts';
import { composer, describeInChromium, expectText, fromEnd, signIn, timeline } from './browser.ts';
import { Transcript } from './transcript.ts';

const PHONE = { width: 390, height: 780 };
const block = (bytes: Buffer) => ({ type: 'image', source: { type: 'base64', data: bytes.toString('base64') } });

describeInChromium('pictures', (openPage) => {
  let tenant: Tenant;
  let page: Page;
  let asked: string[];

  beforeAll(async () => {
    tenant = await startTenant();
  });
  afterAll(() => tenant?.close());
  afterEach(() => page?.context().close());

  async function open(path: string, as = tenant) {
    page = await openPage();
    await signIn(page, as);
    asked = [];
    page.context().on('request', (request) => asked.push(request.url()));
    await page.goto(`${tenant.url}/sessions/${path}`);
  }
  /** The widths of the pictures that the browser has decoded. */
  const widthsIn = (place: Locator) =>
    expect.poll(() => place.locator('img').evaluateAll((all) => all.map((img) => img.naturalWidth)));

  it('shows what the agent saw in place, and larger from the keyboard, and only a note to a viewer', async () => {
    const transcript = new Transcript(tenant).prompt([
      { type: 'text', text: 'Like this' },
      block(png(300, 200, [240, 170, 60])),
    ]);
    transcript
      .call('read', 'Read', { file_path: '/tmp/shot.png' })
      .result('read', [block(png(1600, 900, [70, 110, 220]))]);
    const id = await transcript.reply('It matches.').watch();
    await open('');
    await page.locator(`main a[href$="${id}"]`).first().click();
    await widthsIn(timeline(page)).toEqual([300, 1600]);
    await expectText(timeline(page)).not.toContain('[image]');
    await audit(page, 'pictures-timeline');

    await page.getByRole('button', { name: 'A picture that the agent saw' }).press('Enter');
    await widthsIn(page.getByRole('dialog')).toEqual([1600]);
    expect((await page.getByRole('dialog').locator('img').boundingBox()).width).toBeGreaterThan(1000);
    await audit(page, 'pictures-large');
    await page.setViewportSize(PHONE);
    await audit(page, 'pictures-large');
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    await page.getByRole('button', { name: 'A picture that the agent saw' }).press('Enter');
    await widthsIn(page.getByRole('dialog')).toEqual([1600]);
    await page.evaluate(() => history.back());
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
    await expect.poll(() => page.url()).toContain(id);
    await widthsIn(timeline(page)).toEqual([300, 1600]);
    await audit(page, 'pictures-timeline');

    const { api, userId } = await tenant.addMember('vi');
    await tenant.api.call('PUT /v1/sessions/{id}/shares/{userId}', { id, userId, body: { access: 'view' } });
    await page.context().close();
    await open(id, { api });
    await expectText(timeline(page)).toMatch(/(1 picture, shown to those who may drive.*){2}/s);
    expect(asked.filter((url) => url.includes('/pictures/'))).toEqual([]);
  });

  it('says that the machine is offline, and shows the picture when it is back, with no row moving', async () => {
    const id = await new Transcript(tenant)
      .prompt('Go')
      .call('a', 'Read', {})
      .result('a', [block(png(50, 900))])
      .reply('Seen.')
      .watch(5);
    await tenant.stopRunner();
    try {
      await open(id);
      await expectText(page.locator('.picture')).toMatch(/offline.*Try again/s);
      await audit(page, 'pictures-offline');
    } finally {
      await tenant.startRunner();
    }
    const height = () => page.locator('.picture').evaluate((frame) => frame.closest('.event').clientHeight);
    const before = await height();
    await widthsIn(timeline(page)).toEqual([50]);
    expect(await height()).toBe(before);
    expect((await timeline(page).locator('img').boundingBox()).width).toBe(50);
    await audit(page, 'pictures-tall');
  });

  it('leaves out the line that gives an attached picture to the agent, and no other', async () => {
    const line = (name: string) => `Attached file: \`/home/sessions/${randomUUID()}/attachments/0123abcd-${name}\``;
    const notes = line('notes.txt');
    await open(await new Transcript(tenant).prompt(`Like this\n\n${line('shot.png')}\n${notes}`).watch());
    await expectText(page.locator('.from-user')).toBe(`Like this\n\n${notes}`);
    await page.locator('.pictures .picture').waitFor();
  });

  it('fetches only the pictures in view, a few at a time', async () => {
    const transcript = new Transcript(tenant).prompt('Go').call('a', 'Shots', {});
    const id = await transcript
      .result(
        'a',
        Array.from({ length: 100 }, () => block(png(2, 2))),
      )
      .watch(4);
    await open(id);
    await expect.poll(() => page.locator('.picture').last().getAttribute('data-step')).toBe('shown');
    expect(await fromEnd(page)).toBeLessThan(2);
    expect(asked.filter((url) => url.includes('/pictures/')).length).toBeLessThan(20);

    await page.setViewportSize({ width: 1280, height: 26_000 });
    await widthsIn(timeline(page)).toEqual(Array(100).fill(2));
    const starts = await page.evaluate(() =>
      performance
        .getEntriesByType('resource')
        .flatMap(({ name, startTime }) => (name.includes('/pictures/') ? startTime : [])),
    );
    expect(starts).toHaveLength(100);
    expect(
      Math.max(...starts.map((from) => starts.filter((at) => at >= from && at < from + 1000).length)),
    ).toBeLessThan(50);
  });

  it("shows attachments in a shell's message and in one that waits, and runs no SVG's script", async () => {
    const { id } = await tenant.api.startSession(tenant.repo.id);
    const hostile = `<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64"><circle cx="32" cy="32" r="30"/>
      <script>localStorage.setItem('ran', 'yes')</script><image href="${tenant.url}/bait.png"/></svg>`;
    await open(`${id}#timeline`);
    await page.locator('input[type=file]').setInputFiles([
      { name: 'my shot.png', mimeType: 'image/png', buffer: png(120, 80, [60, 170, 110]) },
      { name: 'logo.svg', mimeType: 'image/svg+xml', buffer: Buffer.from(hostile) },
      { name: 'notes.png', mimeType: 'image/png', buffer: Buffer.from('words') },
    ]);
    await composer(page).fill('ls');
    // It is disabled until the files have arrived.
    await page.locator('.dock [type=submit]').click();
    await widthsIn(timeline(page)).toEqual([120, 64]);
    await expectText(timeline(page).getByRole('note', { name: 'notes.png' })).toContain('This file is no picture');

    // Opened by itself, it is saved and not shown.
    const src = await timeline(page).getByAltText('logo.svg').getAttribute('src');
    await Promise.all([page.waitForEvent('download'), page.evaluate((url) => location.assign(url), src)]);
    expect(await page.evaluate(() => localStorage.getItem('ran'))).toBeNull();
    expect(asked.filter((url) => url.includes('bait'))).toEqual([]);

    const terminal = await tenant.api.terminal(id);
    await expect.poll(terminal.screen).toContain('logo.svg');
    terminal.type('a draft');
    await expect.poll(terminal.screen).toContain('a draft');
    const [{ data }] = (await tenant.api.events(id)).filter(({ type }) => type === 'user.message');
    await tenant.api.call('POST /v1/sessions/{id}/messages', { id, body: { id: randomUUID(), text: data.text } });
    await widthsIn(page.getByRole('list', { name: 'Messages on their way' })).toEqual([120, 64]);
    await audit(page, 'pictures-attached');
    terminal.close();
  });

  it('shows a changed picture side by side, stacked on a phone, and again when it changes', async () => {
    const checkout = await addCheckout(tenant);
    const write = (name: string, bytes: Buffer) => writeFileSync(join(checkout.path, name), bytes);
    write('hero.png', png(640, 400, [220, 90, 90]));
    checkout.sh('git add -A; git commit -qm Hero');
    const { id } = await checkout.start();
    write('hero.png', png(800, 400, [60, 170, 110]));
    await open(`${id}#changes`);
    const card = page.locator('.changed-picture');
    const boxes = async () => Promise.all((await card.locator('figure').all()).map((side) => side.boundingBox()));
    await widthsIn(card).toEqual([640, 800]);
    await expectText(card).toMatch(/Before [\d.]+ KiB · 640 × 400\s+After [\d.]+ KiB · 800 × 400/);
    const [left, right] = await boxes();
    expect([right.y, right.x > left.x]).toEqual([left.y, true]);
    await audit(page, 'pictures-changed');

    write('hero.png', png(500, 400, [70, 110, 220]));
    await page.evaluate(() => document.dispatchEvent(new Event('visibilitychange', { bubbles: true })));
    await widthsIn(card).toEqual([640, 500]);
    await page.setViewportSize(PHONE);
    await expect.poll(async () => new Set((await boxes()).map(({ x }) => x)).size).toBe(1);
    await audit(page, 'pictures-changed');
  });
});
