import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { seedEndedSessions } from '../support/ended-sessions.ts';
import { startStack } from '../support/stack.ts';
import { describeInChromium, expectText, signIn } from './browser.ts';

describeInChromium('the overview', (openPage) => {
  let stack;
  beforeAll(async () => {
    stack = await startStack({ repos: [{ name: 'shop', setup: 'echo installing; echo no network; exit 1' }] });
  });
  afterAll(() => stack?.close());

  it('starts in a worktree, renames, resumes all, and removes a worktree only by its name', async () => {
    const page = await openPage();
    const button = (name) => page.getByRole('button', { name, exact: true });
    const group = (name) => page.getByRole('region', { name, exact: true });
    await seedEndedSessions(stack, 11);
    await signIn(page, stack);
    await page.goto(`${stack.url}/sessions`);
    await button('New session').last().click();
    await page.getByRole('checkbox', { name: 'New git worktree' }).check();
    await page.getByLabel('Branch (optional)').fill('main');
    await button('Start Shell').click();
    await expectText(page.getByRole('alert')).toContain('The branch main already exists');
    await page.getByLabel('Branch (optional)').fill('fix/cart');
    await button('Start Shell').click();
    await expectText(page.getByRole('log')).toMatch(/Setup ended with code 1[\s\S]*no network[\s\S]*Shell started/);

    await button('More for Shell').click();
    await page.getByRole('menuitem', { name: 'Rename' }).click();
    await page.getByRole('textbox', { name: 'Name' }).fill('Cart');
    await page.keyboard.press('Enter');
    await expectText(page.getByRole('heading', { level: 1 })).toBe('Cart');

    await page.goto(`${stack.url}/sessions`);
    await expectText(group('Open')).toMatch(/Cart\s+fix\/cart/);
    await button('Resume all').dblclick();
    await expect.poll(() => group('Reaped or lost').count()).toBe(0);
    await expectText(group('Open').getByRole('heading')).toBe('Open 3');

    const { id, cwd } = (await stack.api.listAt('/v1/sessions?state=live')).find(({ name }) => name === 'Cart');
    await stack.api.post(`/v1/sessions/${id}/stop`);
    writeFileSync(join(cwd, 'notes.txt'), 'mine');
    await page.goto(`${stack.url}/machines`);
    await button('Worktrees of shop').click();
    await button('Remove fix-cart').click();
    expect(await button('Discard and remove').isDisabled()).toBe(true);
    await page.getByLabel('to discard 1 uncommitted change').fill('fix/cart');
    await button('Discard and remove').click();
    await expectText(page.getByRole('dialog')).toContain('None yet');
  });
});
