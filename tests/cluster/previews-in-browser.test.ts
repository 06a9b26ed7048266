import { expect, it } from 'vitest';
import { describeInChromium } from '../browser/browser.ts';
import { ViteApp } from '../browser/vite-app.ts';
import { twoNodes } from './support/pair.ts';

describeInChromium('a preview, with the runner and the browser on different nodes', (openPage) => {
  const pair = twoNodes();

  it('loads a Vite app, hot-reloads it and takes its form', async () => {
    const { site, a, b, door } = pair;
    const machine = await site.addMachine({ url: a.api.url, repos: [{ name: 'demo' }] });
    const repo = await machine.listedRepo('demo');
    const { id } = await a.api.startSession(repo.id);
    const app = new ViteApp(repo.path);

    const page = await openPage();
    const { url } = await a.api.call('POST /v1/sign-in-links');
    await page.goto(url.replace(`:${door.port}`, `:${b.port}`));
    await page.waitForURL('**/inbox');
    await page.goto(`${b.api.url}/sessions/${id}`);
    await app.start(page);
    const tab = await app.expectToWork(page);
    expect(new URL(tab.url()).port).toBe(`${b.port}`);
  });
});
