import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { claudeScratch, describeWithBinary } from '../engines/support/index.ts';
import { steeringRig } from '../engines/support/steering-rig.ts';
import { story } from '../support/story.ts';
import { audit } from './audit.ts';
import { composer, describeInChromium, expectText, signIn, timeline } from './browser.ts';
import { recordChannels } from './channels.ts';

const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };
const PLAN = '# Fix the cart\n\n1. Multiply each price by its **count**.\n2. Test an empty cart.';

describeWithBinary('claude', 'with Claude Code', () => {
  describeInChromium('on a phone', (openPage) => {
    const rig = steeringRig({
      scratch: (model) => claudeScratch({ ...model, trusted: false }),
      repos: [{ name: 'shop', engine: 'claude' }],
    });
    let page: Page;
    let channels;
    const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });

    story('an agent is steered without its terminal', (step) => {
      step('starts it planning, with a file attached to the first prompt', async () => {
        const write = ({ body }) => {
          const [file_path] = /[^ "]*\/plans\/[^ "]*\.md/.exec(JSON.stringify(body.messages));
          return { toolCalls: [{ name: 'Write', input: { file_path, content: PLAN } }] };
        };
        rig.replies(write, { toolCalls: [{ name: 'ExitPlanMode', input: {} }] }, 'On my way.');
        page = await openPage(PHONE);
        channels = recordChannels(page);
        await signIn(page, rig.stack);
        await page.goto(`${rig.stack.url}/sessions`);
        await button('New session').last().tap();
        await page.getByLabel('First prompt (optional)').fill('Fix the cart');
        const file = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('The total is wrong.') };
        await page.locator('input[type=file]').setInputFiles(file);
        await page.getByLabel('Permissions').selectOption({ label: 'Plan only' });
        await audit(page, 'phone-start');
        await button('Start Claude Code').tap();
        await page.waitForURL('**/sessions/*');
        rig.use(page.url().split('/').at(-1));
      });

      step('trusts the folder', async () => {
        await button('Yes, I trust this folder').waitFor();
        await audit(page, 'phone-trust');
        await button('Yes, I trust this folder').tap();
      });

      step('approves the plan', async () => {
        await expectText(page.locator('.ask-plan li strong')).toBe('count');
        const [attached] = /\/[^\s`]*notes\.txt/.exec(rig.model.requests[0].prompt);
        expect(readFileSync(attached, 'utf8')).toBe('The total is wrong.');
        expect(await button('Approve and accept edits').count()).toBe(0);
        await rig.session.reaches({ title: 'Fix the cart' });
        await audit(page, 'phone-plan');
        await button('Approve').tap();
        await expectText(timeline(page)).toContain('On my way.');
        await expectText(button(/^Change mode:/)).toBe('Ask first');
      });

      step('changes the model', async () => {
        await button(/^Change model:/).tap();
        await page.getByRole('menuitemradio', { name: 'sonnet' }).waitFor();
        await audit(page, 'phone-models');
        await page.getByRole('menuitemradio', { name: 'sonnet' }).tap();
        await expectText(button(/^Change model:/)).toBe('claude-sonnet-5-6');
        expect(existsSync(join(rig.scratch.configDir, 'settings.json'))).toBe(false);
      });

      step("completes a project's command and a file, and takes Enter as a new line", async () => {
        mkdirSync(join(rig.scratch.cwd, '.claude/commands'), { recursive: true });
        writeFileSync(join(rig.scratch.cwd, '.claude/commands/deploy.md'), 'Deploy the shop.');
        writeFileSync(join(rig.scratch.cwd, 'cart.js'), '');
        expect((await composer(page).boundingBox()).width).toBeGreaterThan(0.9 * PHONE.viewport.width);
        await composer(page).pressSequentially('/dep');
        await page.getByRole('option', { name: /deploy/ }).tap();
        expect(await composer(page).inputValue()).toBe('/deploy ');
        await composer(page).fill('');
        await composer(page).pressSequentially('Read @car');
        await page.getByRole('option', { name: /cart\.js/ }).waitFor();
        await audit(page, 'phone-files');
        await page.getByRole('option', { name: /cart\.js/ }).tap();
        await composer(page).pressSequentially('\nSay again');
        expect(await composer(page).inputValue()).toMatch(/^Read @\S*cart\.js \nSay again$/);
      });

      step('retries a failed turn from the inbox', async () => {
        rig.model.script = () => ({ status: 429, message: 'Slow down', error: { type: 'rate_limit_error' } });
        await button('Send').tap();
        await button('Retry').waitFor();
        await audit(page, 'phone-failed');
        await page.goto(`${rig.stack.url}/inbox`);
        await expectText(page.getByRole('article')).toContain('Slow down');
        rig.replies();
        await button('Retry').tap();
        await expect.poll(async () => (await rig.session.turns()).at(-1)).toMatchObject({ outcome: 'completed' });
        expect(rig.model.requests.at(-1).body.model).toBe('claude-sonnet-5-6');
        expect(channels.join()).toContain('events/socket');
        expect(channels.join()).not.toContain('terminal');
      });
    });
  });
});
