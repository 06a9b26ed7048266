import { execFileSync } from 'node:child_process';
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished } from 'vitest';
import { addRoot } from '../../apps/runner/src/roots/roots.ts';
import { removeRepo } from '../../apps/runner/src/workspaces/repos.ts';
import { startGitRemote } from '../support/git-remote.ts';
import { startTenant } from '../support/tenant.ts';
import { auditBothWidths } from './audit.ts';
import { describeInChromium, expectText, signIn } from './browser.ts';

describeInChromium('adding repos', (openPage) => {
  let tenant;
  let page;
  let code;
  beforeEach(async () => {
    tenant = await startTenant({ repos: [] });
    code = join(tenant.machine.env.HOME, 'code');
    for (const name of ['api', 'blog'])
      execFileSync('git', ['init', '-q', join(code, name)], { env: tenant.machine.env });
    page = await openPage();
    await signIn(page, tenant);
  });
  afterEach(async () => {
    await page?.context().close();
    await tenant?.close();
  });

  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const dialog = () => page.getByRole('dialog');
  const chosenRepo = () => dialog().locator('#start-repo option:checked');

  it('adds checkouts from the empty state and from New session, which starts on the last one used', async () => {
    await button('Add repo on machine1').waitFor();
    await auditBothWidths(page, 'no-repos');
    await button('Add repo on machine1').click();
    await expectText(dialog()).toContain('farhand root add ~/code');
    await auditBothWidths(page, 'add-repo-no-root');
    addRoot(tenant.machine.home, code);
    await button(`Add ${code}/api`).click();
    await button('Start in api').click();
    await button('Add').click();
    await button(`Add ${code}/blog`).click();
    await expectText(chosenRepo()).toBe('blog');
    await auditBothWidths(page, 'start-with-add');
    await dialog()
      .getByRole('button', { name: /^Start / })
      .click();
    await page.waitForURL(/sessions\//);

    await page.goto(`${tenant.url}/machines`);
    for (const [opener, name] of [
      ['Start a session', 'blog'],
      ['Start in api', 'api'],
    ]) {
      await button(opener).click();
      await expectText(chosenRepo()).toBe(name);
      await button('Cancel').click();
    }
    removeRepo(tenant.machine.home, 'blog');
    await button('Start in blog').waitFor({ state: 'detached' });
    await button('Start a session').click();
    await expectText(chosenRepo()).toBe('api');

    const { id } = await tenant.machine.listedRepo('api');
    mkdirSync(join(code, 'work'));
    renameSync(join(code, 'api'), join(code, 'work/api'));
    await button('Add').click();
    await button(`Point it here: ${code}/work/api`).waitFor();
    await auditBothWidths(page, 'add-repo-list');
    await button(`Point it here: ${code}/work/api`).click();
    await expectText(dialog()).toContain(`${code}/work/api on machine1`);
    expect(await tenant.api.list('GET /v1/repos')).toMatchObject([{ id }]);
  });

  it('tells how each clone ended, also after its dialog was closed', async () => {
    const remote = await startGitRemote(join(tenant.dir, 'remote'));
    onTestFinished(remote.close);
    addRoot(tenant.machine.home, code);
    await button('Add repo on machine1').click();
    await dialog().getByText('A git URL').click();
    for (const [path, words] of [
      ['private/notes', 'notes was not cloned'],
      ['slow/shop', 'Cloning shop…'],
    ]) {
      await page.getByLabel('Git URL', { exact: true }).fill(`${remote.url}/${path}`);
      await button('Clone').click();
      await expectText(dialog()).toContain(words);
    }
    await auditBothWidths(page, 'add-repo-clone');
    await button('Close').click();
    await auditBothWidths(page, 'clones-on-card');
    remote.release();
    await button('Start in shop').waitFor();
    await button('Dismiss the clone of notes').click();
    await page.getByText('notes was not cloned').waitFor({ state: 'detached' });
  });
});
