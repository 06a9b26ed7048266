import { SLACK_MANIFEST } from '@farhand/protocol';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect } from 'vitest';
import { type Slack, startSlack } from '../support/slack.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { story } from '../support/story.ts';
import { startTelegram } from '../support/telegram.ts';
import { auditBothWidths } from './audit.ts';
import { describeInChromium, expectFreshText, expectText, signIn } from './browser.ts';

describeInChromium('chat apps', (openPage) => {
  let stack: Stack;
  let slack: Slack;
  let telegram;
  beforeAll(async () => {
    [slack, telegram] = await Promise.all([startSlack(), startTelegram()]);
    stack = await startStack({ serverEnv: { ...slack.env, ...telegram.env } });
  });
  afterAll(async () => {
    await stack?.close();
    await Promise.all([slack?.close(), telegram?.close()]);
  });

  story('an admin adds the bots, and a member links an account and chooses its notifications', (step) => {
    let admin: Page;
    let page: Page;
    let member;
    let person;
    const app = (on: Page, name: string) => on.getByRole('region', { name });
    const press = (on: Page, name: string, label: string) =>
      app(on, name).getByRole('button', { name: label, exact: true }).click();

    step('a member is told to ask an admin', async () => {
      member = await stack.addMember('ada');
      [admin, page] = [
        await openPage({ permissions: ['clipboard-read'] }),
        await openPage({ timezoneId: 'Asia/Tokyo' }),
      ];
      await Promise.all([signIn(admin, stack), signIn(page, member)]);
      await page.goto(`${stack.url}/notifications`);
      await expectText(page.getByRole('columnheader')).toBe('Notify me when\nBrowser');
      await page.getByRole('main').getByRole('link', { name: 'Settings' }).click();
      await expectText(app(page, 'Slack')).toContain('Ask an admin');
      expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
    });

    step('a refused token is explained, and the other stays typed', async () => {
      await admin.goto(`${stack.url}/settings/chat-apps`);
      await press(admin, 'Slack', 'Add a Slack bot');
      await press(admin, 'Slack', 'Copy');
      expect(JSON.parse(await admin.evaluate(() => navigator.clipboard.readText()))).toEqual(SLACK_MANIFEST);
      await admin.getByLabel('App-level token').fill(slack.tokens.appToken);
      await admin.getByLabel('Bot token').fill('xoxb-wrong');
      await press(admin, 'Slack', 'Test and save');
      await expectText(admin.getByRole('alert')).toMatch(/token/);
      await auditBothWidths(admin, 'chat-apps-refused');
      await admin.getByLabel('Bot token').fill(slack.tokens.botToken);
      await press(admin, 'Slack', 'Test and save');
      await expectFreshText(app(admin, 'Slack')).toContain('Connected');
      await press(admin, 'Telegram', 'Add a Telegram bot');
      await app(admin, 'Telegram').getByLabel('Bot token').fill(telegram.tokens.botToken);
      await press(admin, 'Telegram', 'Test and save');
      await press(admin, 'Telegram', 'Test');
      await expectText(app(admin, 'Telegram')).toContain('The test passed');
      expect(await admin.getByRole('textbox').count()).toBe(0);
    });

    step('the page notices each link', async () => {
      for (const [name, standIn] of Object.entries({ Slack: slack, Telegram: telegram })) {
        await press(page, name, 'Link my account');
        const code = await app(page, name).locator('code').innerText();
        if (name === 'Telegram') await auditBothWidths(page, 'chat-apps-code');
        person = standIn.addPerson('Ada');
        await person.say(code);
        await expectFreshText(app(page, name)).toMatch(/Ada\s+Your account, linked/);
      }
      expect(await stack.sql`select distinct time_zone from bot_accounts`).toEqual([{ time_zone: 'Asia/Tokyo' }]);
      await expectText(page.getByRole('main').getByRole('button')).toBe('Unlink\nUnlink');
    });

    step('a kind is turned off for one channel only', async () => {
      await app(page, 'Slack').getByRole('link', { name: 'Notifications' }).click();
      await page.getByRole('checkbox', { name: 'A turn finishes: Slack' }).uncheck();
      await page.getByRole('checkbox', { name: 'A run ends: Telegram' }).uncheck();
      await expect
        .poll(() => member.api.call('GET /v1/notifications'))
        .toMatchObject({
          kinds: { turn: true, run: true },
          slack: { turn: false, run: true },
          telegram: { turn: true, run: false },
        });
      await auditBothWidths(page, 'notifications-by-channel');
      await page.goBack();
    });

    step('a 429, a blocked bot and a revoked token are shown without a reload', async () => {
      await expect.poll(() => person.messages()).toHaveLength(1);
      telegram.rateLimit(1, 600);
      await person.say('/help');
      await expectFreshText(app(page, 'Telegram')).toMatch(/Rate limited.*Seen.*View chat/s);
      await person.block();
      slack.revoke();
      await expectText(app(page, 'Telegram')).toMatch(/Ada.*Bot blocked.*Seen/s);
      await expectFreshText(app(admin, 'Slack')).toMatch(/Token revoked.*Seen/s);
      await auditBothWidths(page, 'chat-apps-problems');
    });

    step('replacing and removing say first which links would go', async () => {
      await press(admin, 'Slack', 'Replace tokens');
      await expectText(admin.getByRole('note')).toContain('a different bot drop 1 linked account');
      const { appToken, botToken } = slack.newTokens();
      await admin.getByLabel('App-level token').fill(appToken);
      await admin.getByLabel('Bot token').fill(botToken);
      await press(admin, 'Slack', 'Test and save');
      await expectFreshText(app(admin, 'Slack')).toMatch(/1 linked account\s+Connected/);

      await press(page, 'Slack', 'Unlink');
      await page.getByRole('button', { name: 'Unlink account' }).click();
      await expectText(app(page, 'Slack')).toMatch(/Not linked\s+Link my account$/);
      await press(admin, 'Telegram', 'Remove the Telegram bot');
      await expectText(admin.getByRole('dialog')).toContain('1 linked account');
      await admin.getByRole('button', { name: 'Remove bot' }).click();
      await expectText(app(admin, 'Telegram')).toContain('no Telegram bot');
      await admin.getByRole('link', { name: 'Audit log' }).click();
      await expectText(admin.getByRole('listitem')).toMatch(/Removed a bot.*Unlinked a chat app account/s);
    });
  });
});
