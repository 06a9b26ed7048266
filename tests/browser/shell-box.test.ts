import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { startTenant } from '../support/tenant.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, say, signIn } from './browser.ts';

describeInChromium("a shell's message box", (openPage) => {
  it('asks before it types into a program that has the terminal', async () => {
    const tenant = await startTenant();
    onTestFinished(() => tenant.close());
    const [page, { id }] = await Promise.all([openPage(), tenant.api.startSession(tenant.repo.id)]);
    await signIn(page, tenant);
    await page.goto(`${tenant.url}/sessions/${id}`);
    await say(page, 'tee typed');
    await expectText(page.locator('.composer-problem')).toContain('tee has the terminal');

    await say(page, 'touch ran');
    const agree = page.getByRole('button', { name: 'Type it into tee' });
    await agree.waitFor();
    await audit(page, 'shell-program');
    const typed = () => readFileSync(join(tenant.repo.path, 'typed'), 'utf8');
    expect(typed()).toBe('');
    await agree.click();
    await expect.poll(typed).toBe('touch ran\n');
    expect(existsSync(join(tenant.repo.path, 'ran'))).toBe(false);
  });
});
