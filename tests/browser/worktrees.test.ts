import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn } from './browser.ts';

describeInChromium('worktrees', (openPage) => {
  let tenant: Tenant;
  let page;
  beforeEach(async () => {
    tenant = await startTenant();
    sh(tenant.repo.path, 'git config user.name T; git config user.email t@example.com');
    page = await openPage();
    await signIn(page, tenant);
  });
  afterEach(async () => {
    await page?.context().close();
    await tenant?.close();
  });

  const sh = (cwd, script) => execFileSync('sh', ['-ec', script], { cwd, env: tenant.machine.env });
  const button = (name) => page.getByRole('button', { name, exact: true });
  const dialog = () => page.getByRole('dialog');

  async function look(screen: string): Promise<void> {
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      await audit(page, screen);
    }
  }

  async function choose(item: string): Promise<void> {
    await page.getByRole('button', { name: /^More for/ }).click();
    await page.getByRole('menuitem', { name: item }).click();
  }

  /** The session whose page opens after `act`. */
  async function opens(act) {
    const before = page.url();
    await act();
    await page.waitForURL(({ href }) => href !== before && /sessions\/[\w-]{36}/.test(href));
    return tenant.api.call('GET /v1/sessions/{id}', { id: page.url().match(/[\w-]{36}/)[0] });
  }

  it('starts from a chosen base', async () => {
    sh(tenant.repo.path, 'git branch "release/<b>2</b>"; git switch -qc my-wip');
    await button('Start a session').click();
    await page.setViewportSize({ width: 390, height: 640 });
    await page.getByRole('checkbox', { name: 'New git worktree' }).check();
    async function roomBelowField() {
      const field = await page.getByLabel('Start from').boundingBox();
      return (await dialog().locator('footer').boundingBox()).y - field.y - field.height;
    }
    await expect.poll(roomBelowField).toBeGreaterThan(0);
    await expect.poll(() => page.getByLabel('Start from').inputValue()).toBe('main');
    await page.getByLabel('Branch (optional)').fill('hotfix/typo');
    await page.getByLabel('Start from').selectOption({ label: 'release/<b>2</b>' });
    await look('start-base');
    const first = await opens(() => button('Start Shell').click());
    expect(first).toMatchObject({ branch: 'hotfix/typo', base: 'release/<b>2</b>' });
  });

  it('opens a shell beside a session, and goes from one to the other', async () => {
    const first = await tenant.api.startSession(tenant.repo.id, { worktree: 'hotfix/typo' });
    await tenant.api.call('PATCH /v1/sessions/{id}', { id: first.id, body: { name: 'Fix the typo' } });
    await page.goto(`${tenant.url}/sessions/${first.id}`);

    expect(await opens(() => choose('Open a shell here'))).toMatchObject({ cwd: first.cwd, engine: 'shell' });
    await button('1 more here').click();
    await expectText(dialog()).toMatch(/This one.*Fix the typo/s);
    await look('workspace-sessions');
    expect(
      (
        await opens(() =>
          dialog()
            .getByRole('link', { name: /Fix the typo/ })
            .click(),
        )
      ).id,
    ).toBe(first.id);

    await choose('Start an agent here…');
    await expectText(dialog()).toContain(first.cwd);
    expect(await opens(() => button('Start Shell').click())).toMatchObject({ workspaceId: first.workspaceId });
  });

  it('works on an existing branch, and tidies up only what it listed', async () => {
    const { api, repo } = tenant;
    const [open, secret] = await Promise.all(
      ['open', 'secret'].map((worktree) => api.startSession(repo.id, { worktree })),
    );
    sh(open.cwd, 'touch work; git add .; git commit -qm work');
    sh(repo.path, 'git branch review/me; echo .env > .git/info/exclude');
    sh(secret.cwd, 'touch .env');
    await button('Start a session').click();
    await page.getByRole('checkbox', { name: 'New git worktree' }).check();
    await page.getByText('Existing branch').click();
    await page.getByLabel('Branch', { exact: true }).fill('open');
    await expectText(dialog()).toContain('The worktree open has that branch');
    await page.getByLabel('Branch', { exact: true }).fill('review/me');
    const review = await opens(() => button('Start Shell').click());
    expect(review).toMatchObject({ branch: 'review/me', base: 'main' });
    await api.stopSessions();

    await button('Worktrees').click();
    await expectText(dialog()).toMatch(/Not merged into main.*Merged into main.*\(\.env\)/s);
    await look('worktrees');
    await button('Tidy up…').click();
    await expectText(dialog().getByRole('region', { name: 'Will be removed' })).toContain('review/me');
    await look('tidy-plan');
    sh(secret.cwd, 'rm .env');
    await button('Remove 1 worktree').click();
    await expectText(dialog()).toMatch(/Removed 1 worktree.*not among those that were listed/s);
    expect([review, open, secret].map(({ cwd }) => existsSync(cwd))).toEqual([false, true, true]);

    await button('Back').click();
    await button('Start a session in open').click();
    expect(await opens(() => button('Start Shell').click())).toMatchObject({ cwd: open.cwd });
  });
});
