import { afterEach, beforeEach, expect, it } from 'vitest';
import { CookieClient } from '../support/cookie-client.ts';
import { seedEndedSessions } from '../support/ended-sessions.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn, terminalRows, typeInTerminal } from './browser.ts';

const PASSWORD = 'a long enough password';

describeInChromium('orgs in a browser', (openNewPage) => {
  let stack: Stack;
  let sessionId: string;
  const pages = [];
  async function openPage() {
    pages.push(await openNewPage());
    return pages.at(-1);
  }

  // Each test changes the org's name, its retention or its members.
  beforeEach(async () => {
    stack = await startStack({ serverEnv: { FARHAND_SIGN_UP: 'open' } });
    sessionId = (await stack.api.startSession(stack.repo.id)).id;
  });
  afterEach(async () => {
    await Promise.all(pages.splice(0).map((page) => page.context().close()));
    await stack?.close();
  });

  const button = (page, name: string) => page.getByRole('button', { name, exact: true });
  const orgOf = async (api) => (await api.get('/v1/org')).body;
  const auditLog = (page) => expectText(page.getByRole('region', { name: 'Audit log' }));
  const shownOrg = (page) => expectText(page.locator('.org-name:visible'));

  /** Signs a new person up, in the first org as `role` or else in one of their own. */
  async function newcomer(name: string, role?: string) {
    const invitation = role && (await stack.api.post('/v1/invitations', { role })).body.code;
    const api = new CookieClient(stack.url);
    await api.post('/v1/sign-up', { email: `${name}@example.com`, name, password: PASSWORD, invitation });
    const page = await openPage();
    await signIn(page, { api });
    return { api, page, userId: (await api.get('/v1/me')).body.user.id };
  }

  /** A phone's width is the one that a screen can overflow. */
  async function auditOnPhone(page, screen: string) {
    await page.setViewportSize({ width: 390, height: 800 });
    await audit(page, screen);
    await page.setViewportSize({ width: 1280, height: 800 });
  }

  it('titles the form that creates an account', async () => {
    const page = await openPage();
    await page.goto(`${stack.url}/sign-in`);
    await button(page, 'Create an account').click();
    await expectText(page.getByRole('heading')).toBe('Create a Farhand account');
  });

  it('keeps two windows in two orgs, and neither acts as whoever signs in next', async () => {
    const { api, page: first, userId } = await newcomer('pat', 'admin');
    await api.post('/v1/orgs', { name: 'Side' });
    await stack.api.put(`/v1/sessions/${sessionId}/shares/${userId}`, { access: 'drive' });
    await first.goto(`${stack.url}/settings/org`);
    await first.getByLabel('Days to keep').fill('400');
    const second = await first.context().newPage();
    await second.goto(`${stack.url}/settings/account`);
    await button(second, 'Switch to Side').click();
    await second.waitForURL('**/inbox');

    await button(first, 'Save').click();
    await first.getByRole('dialog').getByRole('button', { name: 'Save' }).click();
    await first.getByText('Saved.').waitFor();
    expect(await orgOf(api)).toMatchObject({ name: 'Side', retentionDays: null });
    expect(await orgOf(stack.api)).toMatchObject({ name: 'org1', retentionDays: 400 });

    const [download] = await Promise.all([first.waitForEvent('download'), first.getByText('Export the org').click()]);
    expect(JSON.parse((await (await download.createReadStream()).toArray()).join('').split('\n')[0]).name).toBe('org1');
    await Promise.all([first.reload(), second.reload()]);
    await shownOrg(first).toBe('org1');
    await shownOrg(second).toBe('Side');
    const opening = first.context().waitForEvent('page');
    await first.getByRole('link', { name: 'Machines' }).click({ modifiers: ['ControlOrMeta'] });
    await shownOrg(await opening).toBe('org1');
    await (await opening).close();
    await first.getByRole('navigation', { name: 'Open sessions' }).getByRole('link').click();
    await typeInTerminal(first, 'echo $((6 * 7))');
    await expectText(terminalRows(first)).toContain('42');

    // A link that names no org, as the CLI prints, and one that does, as a notification opens.
    await second.goto(`${stack.url}/sessions/${sessionId}`);
    await shownOrg(second).toBe('org1');
    await expectText(terminalRows(second)).toContain('42');
    await second.goto(`${stack.url}/inbox?org=${(await orgOf(api)).id}`);
    await shownOrg(second).toBe('Side');

    await signIn(second, stack);
    await first.bringToFront();
    await expectText(first.getByRole('heading')).toBe('This browser is signed in as someone else');
    await button(first, 'Continue as owner').click();
    await button(first, 'Account: owner').waitFor();
    await first.goto(`${stack.url}/settings/audit`);
    await auditLog(first).toContain(`pat · session: ${sessionId.slice(0, 8)} · repo: demo · machine: machine1`);
  });

  it('saves only what was changed, and asks before it keeps less', async () => {
    const page = await openPage();
    await signIn(page, stack);
    await page.goto(`${stack.url}/settings/org`);
    await page.getByLabel('Name', { exact: true }).fill('Acme');
    await stack.api.patch('/v1/org', { retentionDays: 90 });
    await button(page, 'Save').click();
    await page.getByText('Saved.').waitFor();
    expect(await orgOf(stack.api)).toMatchObject({ name: 'Acme', retentionDays: 90 });

    await seedEndedSessions(stack, 3);
    await stack.sql`update sessions set ended_at = now() - interval '10 days' where state = 'ended'`;
    await page.getByLabel('Days to keep').fill('7');
    await button(page, 'Save').click();
    await expectText(page.getByRole('dialog')).toContain('3 sessions and 0 chats in Acme');
    expect((await orgOf(stack.api)).retentionDays).toBe(90);
    await button(page, 'Delete them, and save').click();
    await expect.poll(async () => (await orgOf(stack.api)).retentionDays).toBe(7);
    await page.getByRole('link', { name: 'Audit log' }).click();
    await auditLog(page).toContain('days to keep: 90 → 7');
  });

  it("confirms a role, shares on no stray key, and deletes a former member's data", async () => {
    const sam = await stack.addMember('sam');
    await sam.api.post('/v1/chats');
    const roleOf = async () => (await sam.api.get('/v1/me')).body.role;
    const page = await openPage();
    await signIn(page, stack);
    await page.goto(`${stack.url}/settings/members`);
    await page.getByLabel('Role of sam').press('ArrowDown');
    await expectText(page.getByRole('dialog')).toContain('from member to admin');
    expect(await roleOf()).toBe('member');
    await stack.api.patch(`/v1/members/${sam.userId}`, { role: 'viewer' });
    await button(page, 'Change role').click();
    await expectText(page.getByRole('dialog')).toContain('is now viewer');
    await button(page, 'Cancel').click();
    await expect.poll(() => page.getByLabel('Role of sam').inputValue()).toBe('viewer');
    await page.getByLabel('Role of sam').selectOption('member');
    await button(page, 'Change role').click();
    await expect.poll(roleOf).toBe('member');

    await page.goto(`${stack.url}/sessions/${sessionId}`);
    await button(page, 'Share this session').click();
    await expectText(page.getByRole('dialog')).toContain('A live terminal cannot be masked');
    await page.getByLabel('Access for sam').press('ArrowDown');
    expect(await page.getByLabel('Access for sam').inputValue()).toBe('none');

    await stack.api.delete(`/v1/members/${sam.userId}`);
    await page.goto(`${stack.url}/settings/members`);
    await expectText(page.getByRole('region', { name: 'Former members' })).toContain('0 sessions and 1 chat');
    await auditOnPhone(page, 'former-members');
    await button(page, 'Delete what sam left').click();
    await button(page, 'Delete for good').click();
    await expect.poll(() => stack.api.listAt('/v1/org/former-members')).toEqual([]);

    await stack.sql`insert into audit_log (org_id, action, detail)
      values (${stack.org.orgId}, 'org.changed', '{"name": "Older", "retentionDays": null}')`;
    await page.getByRole('link', { name: 'Audit log' }).click();

    await auditLog(page).toContain('user: sam · viewer → member');

    await auditLog(page).toContain('name: Older · days to keep: forever');
  });

  it('lets someone who became a viewer stop what runs on their machine', async () => {
    const vic = await stack.addMember('vic');
    const machine = await stack.addMachine({ org: vic, repos: [{ name: 'own' }] });
    const { id } = await vic.api.startSession((await machine.listedRepo('own')).id);
    await stack.api.patch(`/v1/members/${vic.userId}`, { role: 'viewer' });
    const page = await openPage();
    await signIn(page, vic);
    await page.goto(`${stack.url}/sessions/${id}`);
    await button(page, 'Stop Shell').click();
    await button(page, 'Stop session').click();
    await expectText(page.locator('body')).toContain('The session was stopped');
  });

  it('offers a new org to someone who deletes their only one', async () => {
    const { page } = await newcomer('solo');
    await page.goto(`${stack.url}/settings/org`);
    await page.getByLabel('to confirm').fill("solo's org");
    await button(page, 'Delete the org').click();
    await expectText(page.getByRole('heading', { level: 1 })).toBe('You are in no org');
    await auditOnPhone(page, 'no-org');
    await page.getByLabel('Name of a new org').fill('Again');
    await button(page, 'Create org').click();
    await shownOrg(page).toBe('Again');
  });
});
