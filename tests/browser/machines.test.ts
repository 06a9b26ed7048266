import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installLine, LINK_VERSION } from '@farhand/protocol';
import { afterEach, beforeEach, expect, it, onTestFinished } from 'vitest';
import { ScriptedRunner } from '../support/scripted-runner.ts';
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

  it('gives one line to paste, shows the machine arrive, and says when it is behind', async () => {
    await page.goto(`${tenant.url}/machines`);
    await button('Add machine').click();
    await expectText(dialog()).toContain(installLine(tenant.url));
    await expectText(dialog()).toMatch(/Only the server's own machine.*--public-url/s);
    const credential = await tenant.api.call('POST /v1/runners', { body: { name: 'new laptop' } });
    await expectText(dialog()).toContain('new laptop is paired');
    await expectText(page.locator('section[aria-label="new laptop"]')).toMatch(/is paired.*Answer the questions/s);
    await auditBothWidths(page, 'add-machine');

    const runner = new ScriptedRunner({ ...credential, url: tenant.url });
    onTestFinished(() => runner.cut());
    runner.build = { id: '0123456789abcdef', version: '0.2.0', linkVersion: LINK_VERSION, time: 1 };
    await runner.connect();
    await expectText(dialog()).toContain('new laptop is online');
    expect(await dialog().innerText()).not.toContain('machine1');
    await button('Done').click();
    const card = (name: string) => page.getByRole('region', { name });
    await expectText(card('new laptop')).toMatch(
      /Behind the server. It has Farhand 0.2.0 \(0123456\).*farhand upgrade/s,
    );
    expect(await card('machine1').innerText()).not.toContain('Behind');
    await auditBothWidths(page, 'machine-behind');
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
    await expectText(page.locator('.command')).toBe(installLine(tenant.url));
    await auditBothWidths(page, 'no-machine');

    await page.goto(`${tenant.url}/sessions/${id}`);
    await expectText(page.locator('body')).toMatch(/was cut off.*may still be running on machine1/s);
    await auditBothWidths(page, 'session-cut-off');
  });
});
