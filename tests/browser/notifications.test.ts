import { afterAll, beforeAll, expect, it } from 'vitest';
import { startPushServer } from '../support/push-server.ts';
import { type Stack, startStack } from '../support/stack.ts';
import { parentOf } from '../support/wait.ts';
import { describeInChromium, expectText, signIn } from './browser.ts';

/** Chromium would subscribe with its maker's service, so that one step is replaced. */
function subscribeWith(given) {
  const subscription = { endpoint: given.endpoint, toJSON: () => given, unsubscribe: async () => true };
  PushManager.prototype.subscribe = PushManager.prototype.getSubscription = async () => subscription as never;
}

describeInChromium(
  'notifications, on a server mounted under a path',
  (openPage) => {
    let stack: Stack;
    let service;

    beforeAll(async () => {
      service = await startPushServer();
      stack = await startStack({ serverEnv: { FARHAND_PUSH_HOSTS: service.origin } });
      await stack.stopServer();
      stack.serverEnv.FARHAND_PUBLIC_URL = `${stack.url}/tools/agents/`;
      await stack.startServer();
    });
    afterAll(async () => {
      await stack?.close();
      service.close();
    });

    it('are turned on and chosen in an installable console, open their place, and end at sign-out', async () => {
      const root = stack.serverEnv.FARHAND_PUBLIC_URL;
      const phone = service.addBrowser();
      const page = await openPage({ permissions: ['notifications'], serviceWorkers: 'allow' });
      await page.addInitScript(subscribeWith, phone.subscription);
      await signIn(page, stack);
      const devtools = await page.context().newCDPSession(page);
      const { manifest, errors } = await devtools.send('Page.getAppManifest');
      expect({ errors, ...manifest }).toMatchObject({ errors: [], scope: root, startUrl: `${root}inbox` });
      for (const { url } of manifest.icons) expect((await fetch(url)).headers.get('content-type')).toBe('image/png');

      await page.getByRole('link', { name: 'Notifications' }).click();
      await page.getByRole('button', { name: 'Turn on' }).click();
      await expectText(page.getByRole('region', { name: 'This browser' })).toContain('Notifications are on');
      await page.getByRole('checkbox', { name: 'A turn finishes: Browser' }).uncheck();
      await expect.poll(async () => (await stack.api.get('/v1/notifications')).body.kinds.turn).toBe(false);

      const { id } = await stack.api.startSession(stack.repo.id);
      await stack.sql`update sessions set used_at = null`;
      process.kill(parentOf((await stack.api.get(`/v1/sessions/${id}`)).body.pid), 'SIGKILL');
      await expect.poll(() => phone.received).toMatchObject([{ kind: 'lost' }]);

      const registered = new Promise((resolve) =>
        devtools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [one] }) => one && resolve(one)),
      );
      await devtools.send('ServiceWorker.enable');
      const { registrationId } = await registered;
      const data = JSON.stringify(phone.received[0]);
      const [worker] = page.context().serviceWorkers();
      // Chromium forgets a notification that is listed before it is on show, so the list is read only afterwards.
      await worker.evaluate(`void (self.shown = new Promise((resolve) => {
        const show = registration.showNotification.bind(registration);
        registration.showNotification = (...args) => show(...args).then(() => resolve(registration.getNotifications()));
      }))`);
      await devtools.send('ServiceWorker.deliverPushMessage', { origin: stack.url, registrationId, data });
      expect(await worker.evaluate('shown.then((all) => all.map(({ title }) => title))')).toEqual([
        'demo: session lost',
      ]);
      await worker.evaluate(`shown.then(([notification]) => {
      const click = new NotificationEvent('notificationclick', { notification });
      // Only a real click may take the focus.
      click.waitUntil = (opening) => opening.catch(console.warn);
      dispatchEvent(click);
    })`);
      await page.waitForURL(`${root}sessions/${id}`);

      await page.getByRole('button', { name: 'Account' }).click();
      await page.getByRole('button', { name: 'Sign out' }).click();
      await page.waitForURL('**/sign-in');
      expect(await stack.sql`select from push_subscriptions`).toHaveLength(0);
    });
  },
  { whole: true },
);
