import { expect, it, onTestFinished } from 'vitest';
import { startStack } from '../support/stack.ts';
import { startReceiver } from '../support/webhook-receiver.ts';
import { audit } from './audit.ts';
import { describeInChromium, expectText, signIn } from './browser.ts';

describeInChromium('webhooks in a browser', (openPage) => {
  it('adds one, tests it, starts it again after a 410, sends again, edits and deletes it', async () => {
    const receiver = await startReceiver();
    const stack = await startStack({ serverEnv: { FARHAND_WEBHOOK_HOSTS: receiver.origin } });
    onTestFinished(() => stack.close().then(receiver.close));
    const [page, hook] = [await openPage(), receiver.addEndpoint({ answers: [[410]] })];
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
    const card = page.getByRole('article', { name: 'Deploys' });
    async function auditBothWidths(screen: string) {
      for (const width of [390, 1280]) {
        await page.setViewportSize({ width, height: 1500 });
        await audit(page, screen);
      }
    }
    await signIn(page, stack);
    await page.goto(`${stack.url}/settings/webhooks`);
    await page.getByText('You have no webhooks.').waitFor();
    await auditBothWidths('webhooks-empty');

    await page.getByLabel('Address').fill('localhost/hook');
    await press('Add a webhook');
    await expectText(page.getByRole('alert')).toContain('FARHAND_WEBHOOK_HOSTS');
    await page.getByLabel('Address').fill(hook.url);
    await page.getByLabel('Name').fill('Deploys');
    await page.getByLabel('A turn ends').uncheck();
    await press('Add a webhook');
    hook.secret = await page.getByText(/^whsec_/).innerText();
    await press('Send a test');
    await expectText(card).toMatch(/Stopped.*answered 410 Gone.*webhook\.test\s+Failed/s);
    await card.getByText('webhook.test', { exact: true }).click();
    await auditBothWidths('webhooks-stopped');

    await press('Start again');
    await press('Send again');
    await expect.poll(() => hook.received).toMatchObject([{ type: 'webhook.test' }]);
    await press('Edit');
    await card.getByLabel('A run ends').uncheck();
    const [{ id, events }] = await stack.api.list('GET /v1/webhooks');
    const meanwhile = { name: 'Deploys too', events: events.filter((event) => event !== 'ask.opened') };
    await stack.api.call('PATCH /v1/webhooks/{id}', { id, body: meanwhile });
    await press('Save');
    await expectText(card).toMatch(/Deploys too.*Active.*· session\.ended, runner\.offline/s);
    await press('Delete Deploys too');
    await press('Delete webhook');
    await page.getByText('You have no webhooks.').waitFor();
  });
});
