import { gzipSync } from 'node:zlib';
import { SILENCE_LIMIT_MS } from '@farhand/protocol';
import type { Locator, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { type Stack, startStack } from '../support/stack.ts';
import { describeInChromium, expectText, fromEnd, linkStatus, signIn, timeline } from './browser.ts';
import { recordChannels } from './channels.ts';
import { Transcript } from './transcript.ts';

describeInChromium("a session's timeline", (openPage) => {
  let stack: Stack;
  let page: Page;

  beforeAll(async () => {
    stack = await startStack();
  });
  afterAll(() => stack?.close());
  afterEach(() => page?.context().close());

  async function follow(transcript: Transcript, events?: number, before = async () => {}) {
    const id = await transcript.watch(events);
    page = await openPage();
    await signIn(page, stack);
    await before();
    await page.goto(`${stack.url}/sessions/${id}`);
    await expectText(linkStatus(page)).toBe('Following');
    return id;
  }

  const line = (number: number) => timeline(page).getByText(`line ${number}`, { exact: true });
  const lines = async () => (await timeline(page).innerText()).match(/(?<=line )\d+/g)?.map(Number) ?? [];
  const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const scrollBy = (pixels: number) => timeline(page).evaluate((box, by) => box.scrollBy(0, by), pixels);

  it('touches only the row of a new event, and keeps open what the reader opened', async () => {
    const transcript = new Transcript(stack).prompt('go').reply('Some **bold** words').think('a private thought');
    transcript.call('edit', 'Edit', { file_path: 'a.ts', old_string: 'same\nold', new_string: 'same\nnew' });
    transcript.result('edit', 'Edited').call('task', 'Task', { description: 'Look around' });
    const agent = transcript.subagent('task').prompt('look').reply('first finding');
    await follow(transcript);
    await expectText(timeline(page)).toMatch(/Look around\s+2 steps/);
    await expectText(timeline(page)).not.toMatch(/private thought|first finding/);
    for (const title of ['Edit', 'Task']) await page.locator('summary', { hasText: title }).click();
    await expectText(page.locator('del, ins')).toBe('old\nnew');

    const watched = await timeline(page).evaluateHandle((log) => {
      const touched = new Set();
      const rows = [...log.querySelectorAll('.feed-rows > *')];
      const options = { subtree: true, childList: true, attributes: true, characterData: true };
      for (const [index, row] of rows.entries()) new MutationObserver(() => touched.add(index)).observe(row, options);
      return { touched, nodes: [...log.querySelectorAll('.event, .markdown *, .diff *')] };
    });
    agent.reply('second finding');
    transcript.result('task', 'all found').reply('the end');
    await expectText(page.getByRole('region', { name: 'Subagent' })).toMatch(/first finding\s+second finding/);
    await expectText(timeline(page)).toMatch(/old\s+new.*all found\s+the end/s);
    expect(await watched.evaluate(({ touched }) => [...touched])).toEqual([4]);
    expect(await watched.evaluate(({ nodes }) => nodes.filter((node) => !node.isConnected).length)).toBe(0);
  });

  it("makes no markup of an agent's text, and fetches nothing that it names", async () => {
    const [asked, html] = [[] as string[], '<img src=/bait><script>alert(1)</script>'];
    const transcript = new Transcript(stack).prompt(html).call('a', html, { command: html }).result('a', html);
    const links = `[script](javascript:alert(1)) [inside](/bait) [docs](${stack.url}/docs)`;
    transcript.reply(`${html}\n\n![chart](${stack.url}/bait.png) ${links}\n\n\`\`\`html\n${html}\n\`\`\``);
    transcript.reply(`${'>'.repeat(5000)} deep`);
    await follow(transcript, 1, async () => void page.on('request', (request) => asked.push(request.url())));
    await expectText(timeline(page)).toContain('deep');
    await timeline(page).locator('summary').click();
    await page.locator('.markdown .hljs-name').first().waitFor();

    expect((await timeline(page).innerText()).split(html)).toHaveLength(8);
    expect(await timeline(page).locator('img, script').count()).toBe(0);
    await expectText(timeline(page).getByRole('link')).toBe('Image: chart\ndocs');
    expect(asked.filter((url) => url.includes('bait'))).toEqual([]);
  });

  it('loads under 200 KB of gzipped JavaScript before the terminal and the highlighter', async () => {
    const scripts = new Set<string>();
    const { id } = await stack.api.startSession(stack.repo.id);
    await follow(new Transcript(stack).prompt('go').reply('**Markdown**'), 1, async () => {
      await page.getByRole('heading', { name: 'Open', exact: false }).last().waitFor();
      page.on('request', (request) => request.url().endsWith('.js') && scripts.add(request.url()));
    });
    await page.locator('.markdown strong').waitFor();
    expect([...scripts].join()).not.toMatch(/highlight|live-terminal/);
    await page.goto(`${stack.url}/sessions/${id}`);
    await page.locator('.xterm').waitFor();

    let bytes = 0;
    for (const url of [...scripts].filter((url) => !url.includes('live-terminal'))) {
      bytes += gzipSync(await (await fetch(url)).arrayBuffer()).length;
    }
    console.info(`The session page loads ${bytes} bytes of gzipped JavaScript.`);
    expect(bytes).toBeGreaterThan(100_000);
    expect(bytes).toBeLessThan(200_000);
  });

  it('leaves a reader who scrolled back unmoved by older rows, new rows and a frozen server', async () => {
    const transcript = new Transcript(stack).lines(1, 450);
    await follow(transcript, 450, () => page.clock.install());
    transcript.lines(451, 460);
    await line(460).waitFor();
    await expect.poll(() => fromEnd(page)).toBeLessThan(2);
    expect(await lines()).toEqual(range(251, 460));

    // From the top of the feed, which a notice about the server or the runner pushes down.
    const offset = ({ toTop = false } = {}) =>
      line(252).evaluate((row, toTop) => {
        const feed = row.closest('[role=log]');
        if (toTop) feed.scrollTo(0, 0);
        return row.getBoundingClientRect().y - feed.getBoundingClientRect().y;
      }, toTop);
    const before = await offset({ toTop: true });
    const drift = async () => Math.abs((await offset()) - before);
    await line(51).waitFor();
    expect(await drift()).toBeLessThan(1.5);

    await page.evaluate('window.sameDocument = true');
    stack.server.child.kill('SIGSTOP');
    try {
      transcript.lines(461, 470);
      // The page's clock skips the wait for the socket's silence, and for a request's deadline.
      const afterSilence = (locator: Locator) =>
        expect.poll(async () => {
          await page.clock.fastForward(SILENCE_LIMIT_MS);
          return (await locator.allInnerTexts()).join();
        });
      await afterSilence(linkStatus(page)).toContain('Reconnecting');
      await afterSilence(page.getByRole('alert')).toContain('The server is unreachable');
    } finally {
      stack.server.child.kill('SIGCONT');
    }
    await expectText(linkStatus(page)).toBe('Following');
    await expect.poll(lines).toEqual(range(51, 470));
    await page.getByRole('alert').waitFor({ state: 'detached' });
    expect(await drift()).toBeLessThan(1.5);
    expect(await page.evaluate('window.sameDocument')).toBe(true);

    await page.getByRole('button', { name: 'Latest' }).click();
    await expect.poll(() => fromEnd(page)).toBeLessThan(2);
  }, 90_000);

  it('holds a bounded window around a reader who scrolled back, and moves it with them', async () => {
    const transcript = new Transcript(stack).lines(1, 100);
    await follow(transcript, 100);
    await scrollBy(-10_000);
    await page.getByRole('button', { name: 'Latest' }).waitFor();
    await transcript.lines(101, 3500).watch(3500);
    await page.getByText('Show newer').waitFor();
    expect(await lines()).toEqual(range(1, 3000));

    await scrollBy(1e7);
    await expect.poll(lines).toEqual(range(201, 3200));
    await page.getByText('Latest').click();
    await expect.poll(lines).toEqual(range(3301, 3500));
    transcript.lines(3501, 4500);
    await expect.poll(lines).toEqual(range(3501, 4500));
    await expect.poll(() => fromEnd(page)).toBeLessThan(2);
  });

  it('follows in eight tabs at once, each of which says that the session is seen', async () => {
    const transcript = new Transcript(stack).lines(1, 1);
    await follow(transcript);
    while (page.context().pages().length < 8) {
      const tab = await page.context().newPage();
      const channels = recordChannels(tab);
      await tab.goto(page.url());
      await expect.poll(() => channels.join()).toContain('/seen/socket');
    }
    transcript.lines(2, 2);
    for (const tab of page.context().pages()) {
      await expectText(timeline(tab)).toContain('line 2');
      await expectText(linkStatus(tab)).toBe('Following');
    }
  });
});
