// Takes the pictures in docs/images: npx vitest run --config tests/pictures/vitest.config.ts
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { describeInChromium, expectText, signIn, terminalRows, timeline } from '../browser/browser.ts';
import { CART, CORRECTION, PROMPTS, shopScript } from '../browser/shop.ts';
import { claudeScratch, describeWithBinary } from '../engines/support/index.ts';
import { suiteRig } from '../engines/support/rig.ts';
import type { Stack } from '../support/stack.ts';

const IMAGES = fileURLToPath(new URL('../../docs/images', import.meta.url));
const DESK = { viewport: { width: 1200, height: 680 } };
const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });

/** The repo is `shop` in the scratch home, so that Claude Code shows its path as `~/shop`. */
function scratchWithRepoInHome(settings: { modelUrl: string }) {
  const scratch = claudeScratch(settings);
  const cwd = join(scratch.home, 'shop');
  mkdirSync(cwd);
  const configFile = join(scratch.configDir, '.claude.json');
  const config = JSON.parse(readFileSync(configFile, 'utf8'));
  writeFileSync(configFile, JSON.stringify({ ...config, projects: { [cwd]: config.projects[scratch.cwd] } }));
  return { ...scratch, cwd };
}

function commitShop({ repo, machine }: Stack): void {
  const git = (...args: string[]) => execFileSync('git', args, { cwd: repo.path, env: machine.env, stdio: 'pipe' });
  mkdirSync(join(repo.path, 'src'));
  writeFileSync(join(repo.path, 'src/cart.js'), CART);
  git('init', '--initial-branch=main');
  git('add', '.');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--message=Start');
  git('init', '--bare', '../origin.git');
  git('remote', 'add', 'origin', '../origin.git');
}

/** The console shows the repo's full path, which here is a scratch folder. Nothing else is retouched. */
async function replacePath(page: Page, scratchPath: string): Promise<void> {
  await page.evaluate((path) => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let text = texts.nextNode(); text; text = texts.nextNode()) {
      if (text.nodeValue.includes(path)) text.nodeValue = text.nodeValue.replaceAll(path, '/home/you/shop');
    }
  }, scratchPath);
}

async function takePicture(page: Page, { repo }: Stack, name: string): Promise<void> {
  await replacePath(page, repo.path);
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(IMAGES, `${name}.png`), animations: 'disabled' });
  expect.soft(await page.locator('body').innerText(), `a scratch path in ${name}.png`).not.toContain(tmpdir());
}

describeWithBinary('claude', 'with Claude Code', () => {
  describeInChromium('the getting-started page', (openPage) => {
    const start = suiteRig({
      scratch: scratchWithRepoInHome,
      repos: [{ name: 'shop', engine: 'claude' }],
      script: shopScript,
      serverEnv: {},
    });

    it('has a picture of each step', async () => {
      const { stack } = await start();
      commitShop(stack);
      const desk = await openPage(DESK);
      await signIn(desk, stack);

      await desk.goto(`${stack.url}/sessions`);
      await button(desk, 'New session').last().click();
      await desk.getByLabel('First prompt (optional)').fill(PROMPTS.cart);
      await desk.setViewportSize({ ...DESK.viewport, height: 760 });
      await takePicture(desk, stack, 'start');
      await desk.setViewportSize(DESK.viewport);
      await button(desk, 'Start Claude Code').click();
      await desk.waitForURL('**/sessions/*');
      const session = desk.url();
      await button(desk, 'Allow').waitFor();

      await desk.goto(`${stack.url}/inbox`);
      await button(desk, 'Allow').waitFor();
      await takePicture(desk, stack, 'approval');
      await button(desk, 'Allow').click();
      await expect.poll(() => button(desk, 'Allow').count()).toBe(0);

      await desk.goto(session);
      await expectText(timeline(desk)).toContain('multiplies each price');
      await button(desk, /^Fit the terminal/).click();
      await expectText(desk.locator('.screen-facts')).not.toContain('120×');
      await expectText(terminalRows(desk)).toMatch(/multiplies\s+each/);
      await expectText(desk.locator('main header').first()).toContain('Idle');
      await takePicture(desk, stack, 'session');

      await button(desk, 'Changes').click();
      await button(desk, 'Comment on line 3').click();
      await desk.getByRole('textbox', { name: 'Comment' }).fill(CORRECTION);
      await button(desk, 'Add comment').click();
      await takePicture(desk, stack, 'review');
      await button(desk, 'Send 1 comment').click();

      const phone = await openPage(PHONE);
      await signIn(phone, stack);
      await phone.goto(`${session}#timeline`);
      await button(phone, 'Allow').waitFor();
      await takePicture(phone, stack, 'phone');
    });
  });
});
