import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FIX_REQUESTS } from '@farhand/protocol';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { addEngine } from '../../apps/runner/src/index.ts';
import { drive } from '../engines/support/driver.ts';
import { openChat } from '../support/chat.ts';
import { expectFailure } from '../support/cli.ts';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { startTenant } from '../support/tenant.ts';
import { until } from '../support/wait.ts';

let tenant;
let api;
let runner;
let scripted;

beforeAll(async () => {
  tenant = await startTenant({ repos: [{ name: 'shop' }, { name: 'blog' }] });
  api = tenant.api;
  addEngine(tenant.machine.home, { name: 'parrot', agent: true, command: ['/bin/cat'] });
  await until('the engine to be offered', async () =>
    JSON.stringify(await api.list('GET /v1/runners')).includes('parrot'),
  );
  ({ runner, repo: scripted } = await addScriptedRunner(api));
});
afterAll(async () => {
  runner?.cut();
  await tenant?.close();
});

const dataOf = (events, type) => events.filter((event) => event.type === type).map(({ data }) => data);
const startAgent = async () => drive(api, (await api.startSession(scripted.id)).id);
const branchOf = async ({ id }) => (await api.call('GET /v1/sessions/{id}', { id })).branch;
const end = ({ id }, reason = 'stopped') => runner.happen(id, 'session.ended', { reason });

describe('text that may be meant for an agent', () => {
  test('goes to a shell only if that is all there is, or it was named', async () => {
    const { sessionId: shell } = await api.tool('send_to_cli', { repo: 'shop', text: 'touch alone' });
    const agent = await api.startSession(tenant.repo.id, { engine: 'parrot', worktree: true });

    const refused = await tenant.cli(['send', 'shop', 'touch up the header copy']);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(agent.id.slice(0, 8)) });
    expect(await api.tool('send_to_cli', { repo: 'shop', text: 'touch up' })).toMatchObject({ code: 'ambiguous' });

    expect(await api.tool('send_to_cli', { session: shell, text: 'touch named' })).toMatchObject({ ok: true });
    const made = () => ['alone', 'up', 'named'].filter((name) => existsSync(join(tenant.repo.path, name)));
    await expect.poll(made).toEqual(['alone', 'named']);
  });

  test('goes by a branch to its agent, and never to the shell beside it or left behind', async () => {
    const agent = await api.startSession(tenant.repo.id, { engine: 'parrot', worktree: 'fix/beside' });
    const shell = await api.startSession(tenant.repo.id, { beside: agent.id });
    onTestFinished(() => api.call('POST /v1/sessions/{id}/stop', { id: shell.id }));
    const sent = async ({ id }) => dataOf(await api.events(id), 'message.state').flatMap(({ text }) => text ?? []);
    const cli = (...args) => tenant.cli(args);
    await expect.poll(() => branchOf(shell)).toBe('fix/beside');

    await cli('send', 'fix/beside', 'touch up');
    expect(await sent(agent)).toEqual(['touch up']);
    expect((await cli('session', 'show', 'fix/beside')).stdout).toContain(agent.id);
    expectFailure(await cli('stop', 'fix/beside'), /Several sessions/);

    await api.call('POST /v1/sessions/{id}/stop', { id: agent.id });
    expectFailure(await cli('send', 'fix/beside', 'touch up'), /agent on that branch has ended/);
    expectFailure(await cli('interrupt', 'fix/beside'), new RegExp(`name the shell: ${shell.id.slice(0, 8)}`));
    expect(await sent(shell)).toEqual([]);
    await api.call('POST /v1/sessions/{id}/stop', { id: shell.id });
    const later = await api.call('POST /v1/sessions/{id}/resume', { id: shell.id });
    onTestFinished(() => api.call('POST /v1/sessions/{id}/stop', { id: later.id }));
    expect([shell.beside, later.beside]).toEqual([agent.id, agent.id]);
    await expect.poll(() => branchOf(later)).toBe('fix/beside');
    expectFailure(await cli('send', 'fix/beside', 'touch up'), /agent on that branch has ended/);
    expect((await cli('logs', 'fix/beside', '--json')).stdout).toContain('touch up');

    const resumed = JSON.parse((await cli('session', 'resume', 'fix/beside', '--json')).stdout);
    const second = await api.startSession(tenant.repo.id, { engine: 'parrot', beside: agent.id });
    onTestFinished(() => api.call('POST /v1/sessions/{id}/stop', { id: second.id }));
    await expect.poll(() => branchOf(second)).toBe('fix/beside');
    expect(await cli('diff', 'fix/beside')).toMatchObject({ code: 0 });
    await api.call('POST /v1/sessions/{id}/stop', { id: resumed.id });
    expect(resumed.engine).toBe('parrot');
  });

  test("does not go to a shell that takes the place of a chat's agent", async () => {
    const agent = await api.startSession(tenant.repos[1].id, { engine: 'parrot' });
    const chat = await openChat(api);
    await chat.run(`/use ${agent.id}`);
    await api.call('POST /v1/sessions/{id}/stop', { id: agent.id });
    for (const _ of [1, 2]) expect(await chat.run('/send touch up')).toMatchObject({ ok: false, code: 'ambiguous' });
    await chat.run('/read');
    expect(await chat.run('/send true')).toMatchObject({ ok: true });
  });
});

test('a chat changes repo only when asked, and says so', async () => {
  const agent = await startAgent();
  const { runId } = await api.tool('start_work', { session: agent.id, objective: 'Tidy' });
  const chat = await openChat(api, { repoId: tenant.repos[1].id });
  const repoId = async () => (await api.call('GET /v1/chats/{id}', { id: chat.id })).repoId;

  expect(await chat.run('/work')).toMatchObject({ ok: false, text: 'There has been no run yet in this repo.' });
  expect(await chat.run('/work @scripted')).toMatchObject({ runId });
  await chat.run(`/end ${agent.id}`);
  expect(await repoId()).toBe(tenant.repos[1].id);

  await chat.say('/read @shop');
  await api.call('PATCH /v1/chats/{id}', { id: chat.id, body: { repoId: tenant.repos[1].id } });
  expect(dataOf(await chat.events(), 'notice').filter(({ code }) => code === 'chat_moved')).toMatchObject([
    { text: 'This chat now uses shop@machine1.' },
    { text: 'This chat now uses blog@machine1.' },
  ]);
});

test('a chat whose share is taken back does not go on in another repo', async () => {
  const guest = await tenant.addMember('guest');
  const share = ({ id }) => `/v1/repos/${id}/shares/${guest.userId}`;
  for (const repo of [scripted, tenant.repo]) await api.put(share(repo), { access: 'drive' });
  const agent = await startAgent();
  const chat = await openChat(guest.api);
  await chat.say(`/use ${agent.id}`);
  await api.delete(share(scripted));

  const refused = { code: 'repo_not_found', text: expect.stringContaining('no longer shared') };
  expect(await chat.run('/send touch elsewhere')).toMatchObject(refused);
  await end(agent);
});

test('a chat hears how a message ends that was still queued', async () => {
  const agent = await startAgent();
  const chat = await openChat(api);
  await api.call('PATCH /v1/chats/{id}', { id: chat.id, body: { repoId: scripted.id } });
  const statesOf = async ({ id }) =>
    dataOf(await chat.events(), 'message.state').flatMap((data) => (data.id === id ? data.state : []));

  await runner.report(agent.id, { busy: true });
  const first = (await chat.run('/send One')).message;
  await runner.report(agent.id, { busy: false });
  await expect.poll(() => statesOf(first)).toEqual(['delivering', 'delivered']);

  await runner.report(agent.id, { busy: true });
  const second = (await chat.run('/send Two')).message;
  expect(second.state).toBe('queued');
  await end(agent);
  await expect.poll(() => statesOf(second)).toEqual(['returned']);
});

test('a session can be resumed again once the one that resumed it is deleted', async () => {
  const resume = ({ id }) => api.call('POST /v1/sessions/{id}/resume', { id });
  const first = await startAgent();
  await end(first);
  const second = await resume(first);
  await end(second);
  const third = await resume(second);

  await api.call('DELETE /v1/sessions/{id}', { id: second.id });
  expect((await first.session()).successorId).toBe(third.id);
  await api.call('DELETE /v1/sessions/{id}', { id: third.id });
  expect((await first.session()).successorId).toBeNull();
  await end(await resume(first));
});

test("a task's answer or a fix request is no title, and the conversation that heard it still resumes", async () => {
  const asker = await startAgent();
  const task = { id: randomUUID(), name: 'assign_task', input: { title: 'Which?', why: 'To go on.', kind: 'answer' } };
  await runner.happen(asker.id, 'task.requested', task);
  await end(asker);
  await api.call('POST /v1/asks/{id}/answer', { id: task.id, body: { text: 'Teal' } });

  const next = await startAgent();
  await expect
    .poll(async () => (await api.call('GET /v1/asks/{id}', { id: task.id })).delivery.state)
    .toBe('delivered');
  expect((await next.session()).title).toBeNull();
  await end(next);
  const resumed = drive(api, (await api.call('POST /v1/sessions/{id}/resume', { id: next.id })).id);
  await resumed.deliver(`${FIX_REQUESTS.conflict} Merge it.`);
  await resumed.deliver('Paint it');
  expect(await resumed.session()).toMatchObject({ continuity: 'resumed', title: 'Paint it' });
  await end(resumed);
});

test('an interrupted turn does not make its run done', async () => {
  const agent = await startAgent();
  runner.hasTurns = true;
  onTestFinished(() => {
    runner.hasTurns = false;
  });
  const { runId } = await api.tool('start_work', { session: agent.id, objective: 'Interrupt me' });
  await expect.poll(() => runner.heard).toContain('Interrupt me');
  await runner.endTurn(agent.id, { outcome: 'interrupted' });
  await expect
    .poll(() => api.call('GET /v1/runs/{id}', { id: runId }))
    .toMatchObject({ state: 'stopped', verified: false, reason: expect.stringContaining('interrupted') });
  await end(agent);
});
