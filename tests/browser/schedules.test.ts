import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect } from 'vitest';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { story } from '../support/story.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';
import { auditBothWidths } from './audit.ts';
import { describeInChromium, expectFreshText, expectText, signIn } from './browser.ts';

const OBJECTIVE = 'Update the <b>dependencies</b>';

describeInChromium('schedules', (openPage) => {
  let tenant: Tenant;
  let runner;
  let repo;
  beforeAll(async () => {
    tenant = await startTenant();
    ({ runner, repo } = await addScriptedRunner(tenant.api));
    runner.hasTurns = true;
  });
  afterAll(async () => {
    runner?.cut();
    await tenant?.close();
  });

  story('one is made, run, edited, paused and deleted', (step) => {
    let page: Page;
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    const field = (name: string) => page.getByRole('dialog').getByLabel(name, { exact: true });
    const objective = () => page.getByRole('textbox', { name: 'Objective' });
    const nextTimes = () => page.getByRole('status', { name: 'Next times' });
    const card = () => page.getByRole('article');
    const stored = () => tenant.api.list('GET /v1/schedules');
    const firings = async () => tenant.api.list('GET /v1/schedules/{id}/firings', { id: (await stored())[0].id });

    step('a refusal names its cause, and what was typed outlasts it and a reload', async () => {
      page = await openPage({ timezoneId: 'Asia/Tokyo', locale: 'en-GB' });
      await signIn(page, tenant);
      await page.getByRole('link', { name: 'Schedules' }).click();
      await page.getByText('No schedules yet').waitFor();
      await button('New schedule').last().click();
      await page.getByRole('combobox', { name: 'Repo' }).selectOption(repo.id);
      await objective().fill(OBJECTIVE);
      await field('Repeat').selectOption('Cron expression');
      await field('Expression').fill('* * * * *');
      await expectText(nextTimes()).toMatch(/(5|five) minutes/);
      await button('Create schedule').click();
      await expectText(page.getByRole('alert')).toMatch(/(5|five) minutes/);
      await auditBothWidths(page, 'schedule-refused');
      await page.reload();
      await button('New schedule').first().click();
      expect([await objective().inputValue(), await field('Expression').inputValue()]).toEqual([
        OBJECTIVE,
        '* * * * *',
      ]);
    });

    step('a preset needs no cron, and is in the browser’s zone', async () => {
      await field('Repeat').selectOption('Every week');
      // Half a week away, so that it cannot come due during the test.
      const day = (new Date().getUTCDay() + 4) % 7;
      await field('On').selectOption(String(day));
      await field('At').fill('18:30');
      await expectText(nextTimes().getByRole('listitem')).toMatch(/^(.* 18:30\n?){3}$/);
      await button('Create schedule').click();
      await expectText(card()).toMatch(/^Every \w+day at 18:30 Asia\/Tokyo\s+Scheduled.*<b>.*Next: /s);
      expect(await stored()).toMatchObject([{ cron: `30 18 * * ${day}`, timeZone: 'Asia/Tokyo', worktree: true }]);
    });

    step('an edit leaves what another window changed meanwhile', async () => {
      await button('Edit schedule').click();
      await page.getByRole('checkbox', { name: 'Fresh worktree' }).uncheck();
      const meanwhile = { id: (await stored())[0].id, body: { timeZone: 'Europe/Paris' } };
      await page.route(
        (url) => url.pathname.endsWith(meanwhile.id),
        (route) => tenant.api.call('PATCH /v1/schedules/{id}', meanwhile).then(() => route.continue()),
        { times: 1 },
      );
      await button('Save').click();
      await expectText(card()).toMatch(/Europe\/Paris.*own folder/s);
    });

    step('a press whose answer was lost starts one run, and the next press another', async () => {
      await page.route('**/run', (route) => route.fetch().then(() => route.abort()), { times: 1 });
      await button('Run now').click();
      await expect.poll(() => runner.heard).toHaveLength(1);
      await runner.endTurn((await firings())[0].sessionId, { reply: 'Updated.' });
      await expectFreshText(card().getByRole('listitem')).toMatch(/^Done/);
      await button('Try again').click();
      await button('Run now').waitFor();
      expect(await firings()).toHaveLength(1);

      await button('Run now').click();
      await expectText(card().getByRole('listitem')).toMatch(/^Running/);
      await button('Run now').click();
      await expectText(card().getByRole('alert')).toMatch(/still/);
      await button('History').click();
      await expectText(card().getByRole('listitem')).toMatch(/Running.*Done/s);
      const [{ last }] = await stored();
      await expect.poll(() => runner.heard).toHaveLength(2);
      await runner.link.peer.request('session.status', {
        sessionId: last.sessionId,
        activity: 'waiting',
        hold: 'dialog',
      });
      await expectFreshText(card()).toMatch(/Needs you.*At most 10 steps and 120 minutes/s);
      const link = card().getByRole('link', { name: 'Open session' }).first();
      expect(await link.getAttribute('href')).toBe(`/sessions/${(await firings())[0].sessionId}`);
      await auditBothWidths(page, 'schedules-history');
    });

    step('it is paused, resumed and deleted', async () => {
      await button('Pause').click();
      await expectText(card().locator('header')).toContain('Paused');
      await expectText(card().getByRole('status')).toMatch(/starts no runs: /);
      expect(await card().getByRole('alert').count()).toBe(0);
      await button('Resume').click();
      await expectText(card()).toContain('Next, in your own time zone: ');
      await button('Delete schedule').click();
      await button('Delete').click();
      await page.getByText('No schedules yet').waitFor();
      await button('New schedule').first().click();
      expect(await objective().inputValue()).toBe('');
    });
  });
});
