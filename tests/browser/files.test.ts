import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn, timeline } from './browser.ts';
import { Transcript } from './transcript.ts';

const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
const TOKEN = `ghp_${'aB3'.repeat(12)}`;
const SCRIPT = "<script>localStorage.setItem('ran', 'yes')</script>";
const svg = (width: number) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="90">${SCRIPT}<circle cx="45" cy="45" r="40" fill="teal"/></svg>`;
const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => `export const line${index + 1} = 'some text';\n`).join('');

describeInChromium("a workspace's files", (openPage) => {
  let tenant: Tenant;
  let page: Page;
  let id: string;

  function write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(join(tenant.repo.path, path)), { recursive: true });
    writeFileSync(join(tenant.repo.path, path), content);
  }

  beforeAll(async () => {
    tenant = await startTenant();
    write('src/main.js', `/* Two\n   lines */\nconst token = '${TOKEN}'; // ${'wide '.repeat(40)}\n${numbered(300)}`);
    write('src/100% #1 é.bin', Buffer.of(0, 1, 2));
    write('shots/home.svg', svg(160));
    write('page.html', SCRIPT);
    write('big.ts', numbered(40_000));
    ({ id } = await tenant.api.startSession(tenant.repo.id));
  });
  afterAll(() => tenant?.close());
  afterEach(() => page?.context().close());

  async function open(address: string, options?: BrowserContextOptions, who = tenant): Promise<void> {
    page = await openPage(options);
    await signIn(page, who);
    await page.goto(`${tenant.url}/sessions/${address}`);
  }

  const pane = () => page.locator('.files-pane');
  const link = (name: string | RegExp) => page.getByRole('link', { name });
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const find = () => page.getByRole('searchbox', { name: 'Find a file' });
  const widths = () => page.locator('.picture img').evaluateAll((all) => all.map((img) => img.naturalWidth));

  async function expectMarked(text: string): Promise<void> {
    const marked = page.locator('.source-line[aria-current]');
    await expectText(marked).toContain(text);
    const [line, box] = [await marked.boundingBox(), await page.locator('.file-source').boundingBox()];
    expect(line.y).toBeGreaterThan(box.y);
    expect(line.y + line.height).toBeLessThan(box.y + box.height);
  }

  it('are browsed, found and read from the keyboard, with Back and reload', async () => {
    await open(id);
    await button('Files').press('Enter');
    await expectText(page.locator('.entries .clip')).toMatch(/^\.git\nshots\nsrc\nbig\.ts/);
    await audit(page, 'files-folder');
    await link('shots').press('ArrowDown');
    await page.keyboard.press('Enter');
    await link('main.js').press('Enter');
    await expectText(page.locator('.hljs-comment')).toMatch(/^\/\* Two\n {3}lines \*\//);
    await expectText(page.locator('.source-line').nth(2)).toContain("const token = '[masked]';");
    await button('Line 5').click();
    await expectMarked('line2 =');
    await audit(page, 'files-source');
    await page.goBack();
    await expectText(page.getByRole('navigation', { name: 'Path' })).toBe('demo\nsrc');

    await find().fill('BIG:20000');
    await expectText(page.getByRole('list', { name: 'Files found' })).toContain('big.ts');
    await find().press('Enter');
    await expectMarked('line20000 =');
    await page.reload();
    await expectMarked('line20000 =');
    await expectText(page.locator('[aria-current] .hljs-keyword')).toBe('export\nconst');
    await expectText(pane().getByRole('status')).toContain('too large to show whole');
    expect(await page.locator('.source-line').count()).toBeLessThan(1000);
    await find().fill(':700');
    await find().press('Enter');
    await expectMarked('line700 =');
    await page.locator('.file-source').evaluate((box) => box.scrollTo(0, 0));
    await find().fill(':700');
    await find().press('Enter');
    await expect.poll(() => page.locator('.file-source').evaluate((box) => box.scrollTop)).toBeGreaterThan(0);
    await button('Timeline').click();
    await button('Files').click();
    await expectMarked('line700 =');
  });

  it('wrap on a phone, where a line is still found, and a long folder keeps its place', async () => {
    const paragraphs = Array.from(
      { length: 900 },
      (_, index) => `Point ${index + 1}. ${'Some words. '.repeat(index % 40)}`,
    );
    write('plan.md', paragraphs.join('\n'));
    for (let index = 0; index < 100; index++) write(`src/many/${index}.txt`, '');
    await open(`${id}?file=plan.md&line=601`, PHONE);
    await page.locator('.source-line').nth(300).waitFor();
    await expectMarked('Point 601.');
    expect(await page.locator('.file-source').evaluate((box) => box.scrollWidth)).toBe(390);
    await audit(page, 'files-wrapped');
    await page.goto(`${tenant.url}/sessions/${id}?file=src/many/`);
    await link('file 90.txt').tap();
    await expectText(pane()).toContain('This file is empty');
    await page.goBack();
    await expect.poll(async () => (await link('file 90.txt').boundingBox()).y).toBeLessThan(780);
  });

  it('are downloaded on a phone, and each thing that cannot be shown says why', async () => {
    await open(`${id}?file=src`, PHONE);
    await link('main.js').waitFor();
    await audit(page, 'files-folder');
    await link('100% #1 é.bin').tap();
    await expectText(pane()).toContain('This file is not text');
    const [saved] = await Promise.all([page.waitForEvent('download'), button('Download').tap()]);
    expect([saved.suggestedFilename(), readFileSync(await saved.path())]).toEqual([
      '100% #1 é.bin',
      Buffer.of(0, 1, 2),
    ]);

    write('src/brief.js', numbered(60));
    await page.goto(`${tenant.url}/sessions/${id}?file=src/brief.js&line=99`);
    await expectText(pane()).toContain('There is no line 99');
    await audit(page, 'files-source');
    rmSync(join(tenant.repo.path, 'src/brief.js'));
    await button('Download').tap();
    await expectText(pane()).toContain('src/brief.js is not in this workspace');
    await button('Read again').tap();
    await expectText(pane()).toContain('Nothing is there');
    write('src/brief.js', numbered(60));
    await button('Read again').tap();
    await expectText(pane()).toContain('line60 =');
    await expectText(pane()).not.toContain('is not in this workspace');
    await page.goto(`${tenant.url}/sessions/${id}?file=../elsewhere`);
    await expectText(pane()).toContain('leads outside this workspace');
    await audit(page, 'files-outside');
  });

  it("never run in the console's origin, as SVG or as HTML", async () => {
    await open(`${id}?file=shots/home.svg`);
    await expect.poll(widths).toEqual([160]);
    await audit(page, 'files-picture');
    await button('Show the source').click();
    await expectText(pane()).toContain(SCRIPT);
    await page.goto(`${tenant.url}/sessions/${id}?file=page.html`);
    await expectText(pane()).toContain(SCRIPT);
    for (const path of ['shots/home.svg', 'page.html']) {
      const saving = page.waitForEvent('download');
      await page.evaluate((url) => location.assign(url), `${tenant.url}/v1/sessions/${id}/file?path=${path}`);
      expect(readFileSync(await (await saving).path(), 'utf8')).toContain(SCRIPT);
    }
    expect(await page.evaluate(() => [location.search, localStorage.getItem('ran')])).toEqual([
      '?file=page.html',
      null,
    ]);
  });

  it('open from a reply at their line, where no other word is a link', async () => {
    const { path } = tenant.repo;
    const words = 'Not `foo.bar`, `and/or`, and/or src/gone.js:3, [gone](src/gone.js) or [outside](../x.js).';
    const paths = `See src/main.js:12, \`main.js:250\`, [**this**](${path}/src/main.js:40) and [\`src/main.js\`](src/main.js#L7).`;
    await open(await new Transcript(tenant).prompt('go').reply(`${words}\n\n${paths}`).watch(2));
    const links = timeline(page).getByRole('link');
    await expectText(links).toBe('src/main.js:12\nmain.js:250\nthis\nsrc/main.js');
    for (const [index, line] of [12, 250, 40, 7].entries()) {
      await links.nth(index).click();
      await expectMarked(`line${line - 3} =`);
      await page.goBack();
    }
  });

  it('show as pictures where a reply names them, once and afresh, and say when the machine is offline', async () => {
    write('shots/new one.svg', svg(100));
    const transcript = new Transcript(tenant).prompt('go');
    transcript.reply('I saved `shots/home.svg`, and the rest of this sentence goes on. Again: shots/home.svg.');
    transcript.reply(`[It](<shots/new one.svg>):\n\n![New](<shots/new one.svg>) ![far](${tenant.url}/bait.png)`);
    await open(await transcript.watch(3), { ...PHONE, viewport: { width: 390, height: 1200 } });
    await expect.poll(widths).toEqual([160, 100]);
    write('shots/new one.svg', svg(120));
    transcript.reply('Now `shots/new one.svg` is wider.');
    await expect.poll(widths).toEqual([160, 120, 120]);
    const notes = await page.locator('.named-picture').allInnerTexts();
    expect(notes).toEqual(['', expect.stringContaining('shots/new one.svg has changed since this reply'), '']);
    await audit(page, 'files-named-pictures');

    await tenant.stopRunner();
    onTestFinished(() => tenant.startRunner());
    await tenant.machine.waitUntil('offline');
    await page.reload();
    await expectText(page.locator('.picture').first()).toMatch(/offline/i);
    await link('shots/home.svg').first().tap();
    await expectText(pane()).toContain('The machine is offline');
    await audit(page, 'files-offline');
  });

  it('are taken from the folder that the agent was in at that reply', async () => {
    write('logo.svg', svg(70));
    write('web/logo.svg', svg(80));
    const transcript = new Transcript(tenant).prompt('go').reply('See `logo.svg`.');
    const message = { role: 'assistant', content: 'Now see `logo.svg`.' };
    transcript.write({ type: 'assistant', cwd: join(tenant.repo.path, 'web'), message });
    await open(await transcript.watch(3), { viewport: { width: 1280, height: 1200 } });
    await expect.poll(widths).toEqual([70, 80]);
  });

  it('are not offered to someone who may only view', async () => {
    const viewer = await tenant.addMember('vic');
    const watched = await new Transcript(tenant).prompt('go').reply('See `src/main.js` ![](shots/home.svg)').watch(2);
    for (const shared of [id, watched])
      await tenant.api.put(`/v1/sessions/${shared}/shares/${viewer.userId}`, { access: 'view' });
    await open(`${id}?file=src/main.js`, {}, viewer);
    await expectText(pane()).toContain('Files need the right to drive');
    await expectText(page.locator('.tabs button')).toBe('Timeline\nBoth\nTerminal\nChanges');
    await page.goto(`${tenant.url}/sessions/${watched}`);
    await expectText(timeline(page)).toContain('See src/main.js Image');
    expect(await timeline(page).locator('a, .picture').count()).toBe(0);
  });
});
