import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { prompt, seeder } from '../support/seed.ts';
import { startTenant } from '../support/tenant.ts';
import { describeInChromium, expectText, signIn, timeline } from './browser.ts';
import { tapChannels } from './channels.ts';

const NEW = 'novel';

describeInChromium('values that only a newer server sends', (openPage) => {
  let tenant;
  let seed;
  let live: string;
  let ended: string;
  let shell: string;
  let page: Page;

  beforeAll(async () => {
    tenant = await startTenant({ repos: [] });
    seed = await seeder(tenant);
    ended = await seed.session(prompt('Finished work'), ['session.ended', { reason: 'exited' }]);
    live = await seed.session(prompt('Open work'));
    const input = { title: 'Plug it in', why: 'Why', kind: 'do' };
    await seed.runner.happen(live, 'task.requested', { id: randomUUID(), name: 'assign_task', input });
    const machine = await tenant.addMachine({ repos: [{ name: 'demo' }] });
    const repo = await machine.listedRepo('demo');
    shell = (await tenant.api.startSession(repo.id)).id;
    writeFileSync(join(repo.path, 'a.txt'), 'a\n');
    const { userId } = await tenant.addMember('sam');
    await tenant.api.put(`/v1/sessions/${shell}/shares/${userId}`, { access: 'view' });
  });
  afterEach(async () => {
    await expectText(page.locator('body')).not.toMatch(/undefined|null|could not be shown/);
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await page.context().close();
  });
  afterAll(async () => {
    seed?.runner.cut();
    await tenant?.close();
  });

  /** Opens a page. `change` may edit each object, at any depth, of every answer that the page reads. */
  async function visit(path: string, change: (object, route: string) => void) {
    page = await openPage();
    await signIn(page, tenant);
    await page.goto('about:blank');
    // The socket would bring the answers and the events as they really are.
    await tapChannels(page, /./, { isMuted: true });
    await page.route('**/v1/**', async (route) => {
      if (route.request().method() !== 'GET') return route.continue();
      const response = await route.fetch();
      const { pathname } = new URL(response.url());
      const json = JSON.parse(await response.text(), (_, value) => {
        if (value && typeof value === 'object') change(value, pathname);
        return value;
      });
      await route.fulfill({ response, json });
    });
    await page.goto(`${tenant.url}/${path}`);
  }

  /** Sets these fields in each object that has the field `key`. */
  const where = (key: string, fields: object) => (object) => key in object && Object.assign(object, fields);
  const main = () => page.locator('main');
  const row = (name: string) => main().getByRole('listitem').filter({ hasText: name });

  /** Answers with these events in place of a timeline's own. */
  const withEvents =
    (...events) =>
    (object, route) => {
      if (!route.endsWith('/events') || !object.items) return;
      const at = new Date().toISOString();
      object.items = events.map(([type, data], index) => ({ seq: index + 1, at, type, data }));
    };

  it.each(['activity', 'state', 'connectivity'])("claims no good state for a session's %s", async (field) => {
    await visit('sessions', where('needsYou', { needsYou: false, [field]: NEW }));
    await expectText(row('Open work').locator('.status')).toBe('Unknown');
    // A count of added lines is green too, and says nothing of a state.
    expect(await page.locator('[data-tone=good]', { hasNotText: /^\s*\+\d+$/ }).count()).toBe(0);
  });

  it('says only that a session ended, for a new reason', async () => {
    await visit(`sessions/${ended}`, (object) => {
      where('endReason', { endReason: NEW })(object);
      where('reason', { reason: NEW })(object);
      where('continuity', { continuity: NEW })(object);
    });
    await expectText(main()).toMatch(/Ended.*The session ended.*Scripted started.*Ended ·/s);
  });

  it("shows a machine's connectivity as unknown", async () => {
    await visit('machines', where('remedy', { connectivity: NEW }));
    await expectText(page.getByRole('region', { name: 'machine2' })).toMatch(/Unknown.*machine2 is not available/s);
  });

  it('sends a new kind of ask to the terminal, and offers no form for it', async () => {
    await visit('inbox', where('answeredBy', { kind: NEW, number: null }));
    await expectText(page.getByRole('article')).toMatch(/^Request.*Plug it in\s+Open the terminal$/s);
  });

  it.each([
    [{ state: NEW }, /Closed$/],
    [{ state: 'answered', answer: { decision: NEW }, delivery: { state: NEW } }, /Answered\s+Unknown$/],
  ])('claims no outcome for an ask with %j', async (fields, words) => {
    await visit('inbox', where('answeredBy', fields));
    await expectText(page.getByRole('article').first()).toMatch(words);
  });

  const run = { id: 'r', title: 'Fix it', state: NEW, steps: 1, maxSteps: 5, reason: 'Why.' };
  const common = [
    ['notice', { code: NEW, text: 'Something new.' }],
    [NEW, {}],
    ['run.state', run],
  ];

  it("draws a session's notice, run and waiting messages", async () => {
    const message = { text: 'Go on', sender: { id: tenant.org.userId } };
    await visit(`sessions/${shell}`, (object, route) => {
      withEvents(...common)(object, route);
      if (route.endsWith('/messages') && object.items) {
        object.items = [
          { ...message, id: 'a', state: NEW },
          { ...message, id: 'b', state: 'queued', waitingFor: NEW },
        ];
      }
    });
    await expectText(timeline(page)).toMatch(/Notice\s+Something new\..*Run: Fix it/s);
    await expectText(page.locator('.tray .status')).toBe('Not delivered yet\nQueued');
    expect(await timeline(page).locator('[data-tone=good]').count()).toBe(0);
  });

  it("draws a chat's approval and a sent message's state", async () => {
    const { id } = (await tenant.api.post('/v1/chats')).body;

    const result = { ok: true, text: 'Queued.', notices: [], message: { id: 'm', state: 'queued' } };
    await visit(
      `chats/${id}`,
      withEvents(
        ...common,
        ['approval.requested', { id: 'q', text: 'ls', where: 'demo' }],
        ['approval.answered', { id: 'q', decision: NEW }],
        ['tool.result', { callId: 'c', result }],
        ['message.state', { id: 'm', state: NEW }],
      ),
    );

    await expectText(timeline(page)).toMatch(/Something new.*Run: Fix it.*Answered.*Type this into demo.*novel/s);
    expect(await timeline(page).locator('[data-tone=good]').count()).toBe(0);
  });

  it('lists a file with a new status, and a new reason to omit its lines', async () => {
    await visit(`sessions/${shell}#changes`, where('additions', { status: NEW, omitted: NEW, patch: '' }));
    const file = page.getByRole('region', { name: 'a.txt' });
    await expectText(file).toContain('Its lines cannot be shown here.');
    expect(await file.getByRole('img', { name: NEW }).getAttribute('data-tone')).toBe('muted');
  });

  it('offers no controls for a new kind of access', async () => {
    await visit(`sessions/${shell}`, where('access', { access: NEW }));
    await expectText(page.locator('.dock')).toContain('View only');
    await page.getByRole('button', { name: 'Share this session' }).click();
    expect(await page.getByLabel('Access for sam').inputValue()).toBe(NEW);
  });

  it('shows a role and an audit action by their names', async () => {
    await visit('settings/members', (object) => {
      if (object.name === 'sam' && object.role) object.role = NEW;
      where('actor', { action: NEW })(object);
    });
    await expectText(row('sam').locator('.role')).toBe(NEW);
    await page.getByRole('link', { name: 'Audit log' }).click();
    await expectText(main().locator('.row strong').first()).toBe(NEW);
  });
});
