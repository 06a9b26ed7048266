import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Stack, startStack } from '../support/stack.ts';
import {
  composer,
  describeInChromium,
  expectText,
  say,
  signIn,
  terminalRows,
  terminalStatus,
  timeline,
} from './browser.ts';

const PASSWORD = 'a long enough password';

describeInChromium('a team', (openPage) => {
  let stack: Stack;
  beforeAll(async () => {
    stack = await startStack();
  });
  afterAll(() => stack?.close());

  const button = (page, name: string) => page.getByRole('button', { name, exact: true });

  it('invites someone, shares a session to view and then to drive, takes it back, and approves a login', async () => {
    const [owner, guest] = await Promise.all([openPage(), openPage()]);
    const [{ id }] = await Promise.all([stack.api.startSession(stack.repo.id), signIn(owner, stack)]);
    await owner.goto(`${stack.url}/settings/members`);
    await button(owner, 'Make a link').click();

    await guest.goto(await owner.locator('.command code').innerText());
    await expectText(guest.getByRole('heading')).toBe('Join org1');
    await button(guest, 'Accept the invitation').click();
    await guest.getByLabel('Name').fill('Guest');
    await guest.getByLabel('Email').fill(' Guest@Example.com ');
    await guest.getByLabel('Password').fill(PASSWORD);
    await button(guest, 'Create account').click();
    await guest.waitForURL('**/inbox');

    await owner.goto(`${stack.url}/sessions/${id}`);
    await button(owner, 'Share this session').click();
    await expectText(owner.getByRole('dialog')).toContain('running commands on your machine');
    const share = (access: string) => owner.getByLabel('Access for Guest').selectOption(access);
    await share('view');
    await expect.poll(() => stack.api.listAt(`/v1/sessions/${id}/shares`)).toHaveLength(1);

    await guest.goto(`${stack.url}/sessions/${id}`);
    await expectText(terminalStatus(guest)).toBe('Live');
    await expectText(guest.locator('.dock')).toContain('shared with you to view');
    expect(await composer(guest).count()).toBe(0);
    expect(await guest.getByRole('button', { name: /^(Stop|Share|Delete|Fit)/ }).count()).toBe(0);
    for (const page of [owner, guest]) {
      await expect
        .poll(() => page.locator('.watchers').getAttribute('aria-label'))
        .toMatch(/^Watching: (owner, Guest|Guest, owner)$/);
    }

    await share('drive');
    await say(guest, 'echo $((6 * 7))');
    await expectText(terminalRows(guest)).toContain('42');
    await owner.keyboard.press('Escape');
    for (const page of [owner, guest]) await button(page, 'Timeline').click();
    await expectText(timeline(owner).locator('.from-user')).toMatch(/^Guest\s+echo/);
    await expectText(timeline(guest).locator('.from-user')).toMatch(/^echo/);

    await button(owner, 'Share this session').click();
    await share('none');
    await expectText(guest.locator('main h2')).toBe('You can no longer see this session');
    expect(await timeline(guest).count()).toBe(0);

    // Signed out, so that the address has to outlast a sign-in.
    const login = (await stack.api.post('/v1/device-logins', { name: 'laptop' })).body;
    const collect = async () => (await stack.api.post('/v1/device-logins/token', login)).body.token;
    await guest.context().clearCookies();
    await guest.goto(login.url);
    await guest.getByLabel('Email').fill('guest@example.com');
    await guest.getByLabel('Password').fill(PASSWORD);
    await button(guest, 'Sign in').click();
    await guest.getByLabel('Code').fill(login.userCode.toLowerCase());
    await button(guest, 'Continue').click();
    await expectText(guest.getByRole('main')).toMatch(/Log in on laptop\?.*only a login that you started/s);
    expect(await collect()).toBeNull();
    await button(guest, 'Approve').click();
    await expect.poll(collect).toMatch(/^fh_/);
  });
});
