import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { FaultProxy } from '../faults/support/proxy.ts';
import { addCheckout, commitFile } from '../support/checkout.ts';
import { startTenant } from '../support/tenant.ts';

let tenant;
let proxy;

beforeAll(async () => {
  tenant = await startTenant({ repos: [] });
  proxy = await FaultProxy.start(Number(new URL(tenant.url).port));
  tenant.machine = await tenant.addMachine({ url: `http://127.0.0.1:${proxy.port}` });
});
afterAll(() => Promise.all([tenant?.close(), proxy?.close()]));

const ACTIONS = { restore: 'changes.restored', update: 'changes.updated', merge: 'changes.merged' };
const DISCARD = { scope: 'uncommitted', paths: ['a'] };

/** A worktree with a commit and a draft, whose base has gained another commit. */
async function parted() {
  const repo = await addCheckout(tenant);
  const session = await repo.start({ worktree: true });
  session.sh(`${commitFile('mine')}; echo draft > a`);
  repo.sh(commitFile('theirs'));
  const isWrite = ({ type, data }) => type === 'files.restored' || /_base$/.test(data.code ?? '');
  return {
    repo,
    session,
    state: () => [repo, session].map(({ sh }) => sh('git rev-parse HEAD; ls; cat a')),
    audited: async (kind) => (await session.audited(ACTIONS[kind])).map(({ detail }) => detail.outcome ?? 'done'),
    told: async () => (await tenant.api.listAt(`/v1/sessions/${session.id}/events`)).filter(isWrite),
  };
}

function goOffline() {
  proxy.mode = 'refusing';
  proxy.cut();
  return tenant.machine.waitUntil('offline');
}

function comeBack() {
  proxy.mode = 'open';
  return tenant.machine.waitUntil('online');
}

/** Nothing from the machine arrives. Once it `hasActed`, its link is cut. */
async function loseAnswer(request: () => Promise<unknown>, hasActed: () => boolean) {
  proxy.blackHole('up');
  const answer = request();
  await expect.poll(hasActed).toBe(true);
  await goOffline();
  await comeBack();
  return (await answer).body.error;
}

test('with the machine offline, nothing is done, then or later', async () => {
  const { session, state, audited, told } = await parted();
  const before = state();
  await goOffline();
  for (const kind of Object.keys(ACTIONS)) {
    expect((await session.post(kind, kind === 'restore' ? DISCARD : {})).body.error).toEqual({
      code: 'runner_offline',
      message: expect.stringMatching(/^The runner on machine2 is offline.*Wake that machine/),
    });
    expect(await audited(kind)).toEqual([]);
  }
  await comeBack();
  await session.get('/base');
  expect([state(), await told()]).toEqual([before, []]);
});

test('a write whose answer is lost says so, and its repeat acts once and leaves one entry', async () => {
  const { repo, session, state, audited, told } = await parted();
  const writes = [
    ['restore', DISCARD, () => session.sh('cat a') === '1', 'echo again > a'],
    ['update', {}, () => session.sh('git branch --merged').includes(' main'), `cd ${repo.path}; ${commitFile('more')}`],
    ['merge', {}, () => repo.sh('git ls-tree --name-only main').includes('mine'), commitFile('later')],
  ];
  for (const [index, [kind, body, hasActed, moreWork]] of writes.entries()) {
    const request = { id: randomUUID(), ...body };
    expect(await loseAnswer(() => session.post(kind, request), hasActed), kind).toEqual({
      code: 'runner_offline',
      message: expect.stringContaining('It may have done this all the same. Try again'),
    });
    expect(await audited(kind), kind).toEqual(['unconfirmed']);

    // A second run would take this along.
    session.sh(moreWork);
    const before = state();
    const [first, second] = await Promise.all([session.post(kind, request), session.post(kind, request)]);
    expect([first.status, second.body, state()], kind).toEqual([200, first.body, before]);
    expect([await audited(kind), (await told()).length], kind).toEqual([['done'], index + 1]);
  }
  expect(repo.sh('git status --short; git rev-list --merges --count main')).toBe('2');
});

test('a removal whose answer is lost leaves one entry too', async () => {
  const { session } = await parted();
  const { repoId } = await tenant.api.call('POST /v1/sessions/{id}/stop', { id: session.id });
  const request = { id: randomUUID(), name: session.cwd, discard: session.cwd };
  const remove = () => tenant.api.post(`/v1/repos/${repoId}/worktrees/remove`, request);
  const audited = () => tenant.api.list('GET /v1/audit', { query: { targetId: repoId, action: 'worktree.removed' } });
  await loseAnswer(remove, () => !existsSync(session.cwd));
  expect(await audited()).toMatchObject([{ detail: { outcome: 'unconfirmed' } }]);
  expect((await remove()).status).toBe(200);
  expect(await audited()).toMatchObject([{ detail: { discarded: '1 uncommitted change' } }]);
});

test('two windows that ask at once get one write, and one entry', async () => {
  const { repo, session, audited, told } = await parted();
  const twice = async (kind, body) => {
    const answers = await Promise.all([session.post(kind, body), session.post(kind, body)]);
    expect(await audited(kind), kind).toEqual(['done']);
    return answers.map(({ body }) => body.error?.message ?? String(body.commits ?? body.files.length)).sort();
  };
  expect(await twice('restore', DISCARD)).toEqual(['1', expect.stringMatching(/^Nothing was changed/)]);
  expect(await twice('update', { shown: await session.get('/base') })).toEqual([
    '1',
    expect.stringMatching(/^Nothing was merged.*since it was shown/),
  ]);

  // The first window is refused, and tries again after the others have merged.
  const refused = { id: randomUUID() };
  repo.sh('touch mine');
  expect((await session.post('merge', refused)).status).toBe(409);
  repo.sh('rm mine');
  expect(await twice('merge', {})).toEqual(['0', '2']);
  expect((await session.post('merge', refused)).body.commits).toBe(0);
  expect([await audited('merge'), (await told()).length]).toEqual([['done'], 3]);
});

test('a write is audited even if its session is deleted meanwhile', async () => {
  const { repo, session, audited } = await parted();
  const wait = 'touch .git/waiting; for _ in $(seq 600); do [ -e .git/go ] && break; sleep 0.1; done';
  repo.sh(`printf '#!/bin/sh\n%s\n' '${wait}' > .git/hooks/post-merge; chmod +x .git/hooks/post-merge`);
  const merged = session.post('merge');
  await expect.poll(() => existsSync(join(repo.path, '.git/waiting'))).toBe(true);
  await tenant.api.call('DELETE /v1/sessions/{id}', { id: session.id });
  repo.sh('touch .git/go');
  expect([(await merged).status, await audited('merge')]).toEqual([200, ['done']]);
});

test("only the machine's owner gets names as they are, and a teammate's patch has all its lines", async () => {
  const { repo, session, told } = await parted();
  const { userId, api } = await tenant.addMember('guest');
  await tenant.api.call('PUT /v1/sessions/{id}/shares/{userId}', { id: session.id, userId, body: { access: 'drive' } });
  const get = async (rest) => (await api.get(`/v1/sessions/${session.id}/${rest}`)).body;
  const post = async (rest, body = {}) =>
    (await api.post(`/v1/sessions/${session.id}/${rest}`, { id: randomUUID(), ...body })).body;
  const [secret, keyLine] = [`ghp_${'a'.repeat(36)}`, 'K'.repeat(64)];
  session.sh(`git switch -qc ${secret}; git init -q --bare ${repo.path}.git; git remote add origin ${repo.path}.git
    printf '%s\n' '-----BEGIN PRIVATE KEY-----' '# ${keyLine}' '-----END PRIVATE KEY-----' > key; touch ${secret}
    echo 'pem.replace("-----BEGIN PRIVATE KEY-----").replace("-----END ")' > code`);

  const [own, theirs] = [await session.get('/diff'), await get('diff')];
  expect(own.branch).toBe(secret);
  expect(own.files.find(({ path }) => path === 'code').patch).not.toContain('[masked]');
  expect(theirs.files.map(({ patch }) => patch)).toEqual(own.files.map(({ patch }) => patch));
  const answers = { diff: theirs, base: await get('base'), pullRequest: await get('pull-request') };
  answers.push = await post('push');
  answers.update = await post('update');
  answers.merge = await post('merge');
  answers.plan = await post('restore/plan', { id: undefined, scope: 'uncommitted', paths: [secret] });
  answers.restore = await post('restore', { scope: 'uncommitted', paths: [secret] });
  answers.timeline = await told();
  repo.sh(
    `${commitFile(secret)}; cd .git/hooks; echo 'echo 2 > ${secret}; git add ${secret}' > pre-commit; chmod +x pre-commit`,
  );
  session.sh(`echo 1 > ${secret}`);
  answers.commit = await post('commit', { message: 'Work', paths: [secret] });
  answers.refusal = (await post('merge')).error;
  for (const [name, answer] of Object.entries(answers)) {
    expect(JSON.stringify(answer), name).toContain('[masked]');
    expect(JSON.stringify(answer), name).not.toMatch(new RegExp(`${secret}|${keyLine}`));
    expect(answer.error, name).toBeUndefined();
  }
});
