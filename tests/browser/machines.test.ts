import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { auditBothWidths } from './audit.ts';
import { describeInChromium, expectText, signIn } from './browser.ts';

describeInChromium('machines and tokens', (openPage) => {
  let tenant: Tenant;
  let page;
  beforeEach(async () => {
    tenant = await startTenant();
    page = await openPage();
    await signIn(page, tenant);
  });
  afterEach(async () => {
    await page?.context().close();
    await tenant?.close();
  });

  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const dialog = () => page.getByRole('dialog');

  it('makes one token on a double click, and says which tokens end with a machine', async () => {
    await tenant.machine.login(tenant.url, 'machine1');
    await page.goto(`${tenant.url}/settings/tokens`);
    await page.getByRole('region', { name: 'Tokens' }).getByLabel('Name').fill('once');
    await button('Make a token').dblclick();
    await button('Revoke once').first().waitFor();
    await expectText(page.getByRole('listitem').filter({ hasText: 'login on machine1' })).toMatch(/Ends with/);
    await auditBothWidths(page, 'tokens');
    expect((await tenant.api.listAt('/v1/tokens')).filter(({ name }) => name === 'once')).toHaveLength(1);
  });

  it('discards no more of a worktree than its dialog showed', async () => {
    const { id, cwd } = await tenant.api.startSession(tenant.repo.id, { worktree: 'side' });
    await tenant.api.post(`/v1/sessions/${id}/stop`);
    writeFileSync(join(cwd, 'seen'), '');
    await page.goto(`${tenant.url}/machines`);
    await button('Worktrees of demo').click();
    await button('Remove side').click();
    await dialog().getByRole('textbox').fill('side');
    writeFileSync(join(cwd, 'unseen'), '');
    await button('Discard and remove').click();
    await expectText(dialog()).toMatch(/demo on machine1.*has changed since it was listed/s);
    await auditBothWidths(page, 'worktree-changed');
  });

  it('revokes a machine, removes it, and says that its session may still be running', async () => {
    const { id } = await tenant.api.startSession(tenant.repo.id);
    await page.goto(`${tenant.url}/machines`);
    await button('Revoke machine1').click();
    await expectText(dialog()).toContain('may still be running');
    await auditBothWidths(page, 'revoke-machine');
    await button('Revoke machine').click();
    await button('Remove machine1').click();
    await auditBothWidths(page, 'remove-machine');
    await button('Remove machine').click();
    await page.getByText('Connect your first machine').waitFor();

    await page.goto(`${tenant.url}/sessions/${id}`);
    await expectText(page.locator('body')).toMatch(/was cut off.*may still be running on machine1/s);
    await auditBothWidths(page, 'session-cut-off');
  });
});
