import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { QUICK_SWEEP } from '../support/cli.ts';
import { describeWithGh, type GitHub, startGitHub, TOKENS } from '../support/github.ts';
import { addProject } from '../support/project.ts';
import { startStack } from '../support/stack.ts';
import { startTenant, type Tenant } from '../support/tenant.ts';

describeWithGh('pull requests', () => {
  let github: GitHub;
  let tenant: Tenant;

  beforeAll(async () => {
    github = await startGitHub();
    // The token is meant for another host, and must never be sent.
    tenant = await startTenant({
      repos: [],
      runnerEnv: { ...github.env, GH_ENTERPRISE_TOKEN: 'x', GH_FORCE_TTY: '1' },
    });
  });
  afterEach(() => {
    github.overrides.clear();
    github.signIn();
  });
  afterAll(() => Promise.all([tenant?.close(), github?.close()]));

  /** A worktree with one commit, in a repo that is also on GitHub. */
  async function begin({ on = tenant, branch = 'fix/a#1&b', base = 'main' } = {}) {
    const project = await addProject(on);
    await github.call('POST', '/user/repos', { name: project.name, auto_init: true });
    project.appearAt(`git@github.com:acme/${project.name}.git`);
    if (base !== 'main') project.main.git('branch', base);
    const work = await project.start(branch, { base });
    work.commit('a');
    const path = `/v1/sessions/${work.id}/pull-request`;
    return {
      ...project,
      work,
      branch,
      there: (method: string, below: string, body?: object, as?: string) =>
        github.call(method, `/repos/acme/${project.name}/${below}`, body, as),
      read: () => on.api.call('GET /v1/sessions/{id}/pull-request', { id: work.id }),
      open: (more = {}) => on.api.post(path, { id: randomUUID(), title: 'Fix a', body: '', ...more }),
      summary: async () => (await work.session()).pullRequest,
    };
  }
  const messageOf = async (answer) => (await answer).body.error?.message;

  test('pushes the branch, and opens one pull request into its base however often it is asked', async () => {
    const { name, work, branch, remote, there, read, open, summary } = await begin({ base: 'release' });
    const target = { repository: `github.com/acme/${name}`, base: 'release' };
    expect(await read()).toMatchObject({ state: 'none', target, unavailable: null });
    const shown = { head: work.git('rev-parse', 'HEAD'), branch, remote: 'origin', target };
    expect(await messageOf(open({ shown: { ...shown, target: { ...target, base: 'main' } } }))).toContain(
      'into release',
    );
    expect(await messageOf(open({ shown: { ...shown, head: 'other' } }))).toContain('has changed since');
    expect(remote.git('branch', '--list', branch)).toBe('');

    const words = { title: '--help $(x) {owner}', body: '@/etc/hostname\n"é"', draft: true };
    const request = { id: randomUUID(), ...words, shown };
    const answers = await Promise.all([open(request), open(request), open()]);
    const pulls = await there('GET', 'pulls?state=all');
    expect(pulls).toMatchObject([{ head: { ref: branch }, base: { ref: 'release' } }]);
    const opened = { url: pulls[0].html_url, number: 1, state: 'open', checks: [] };
    expect(answers.map(({ body }) => body)).toMatchObject([opened, opened, opened]);
    expect(remote.git('rev-parse', branch)).toBe(shown.head);
    expect(await summary()).toMatchObject({ number: 1, state: 'open' });
    expect(await work.audited('pull_request.opened')).toMatchObject([{ number: 1 }]);
    expect(await work.audited('changes.pushed')).toHaveLength(1);

    await there('PATCH', 'pulls/1', { state: 'closed' });
    expect((await read()).state).toBe('closed');
    const again = { ...request, id: randomUUID() };
    expect((await open(again)).body.number).toBe(2);
    expect(await there('PATCH', 'pulls/2', { state: 'closed' })).toMatchObject(words);
    work.commit('later');
    expect((await open(again)).body).toMatchObject({ number: 2, state: 'closed' });
    expect(remote.git('rev-parse', branch)).toBe(shown.head);
  });

  test("finds its own pull request after GitHub's answer was lost, and gives GitHub's reason for a refusal", async () => {
    const { work, branch, there, open } = await begin();
    const refusal = {
      message: 'Validation Failed',
      errors: [{ resource: 'PullRequest', field: 'base', code: 'invalid' }],
    };
    github.overrides.set(/^POST/, () => ({ status: 422, body: refusal }));
    expect(await messageOf(open())).toMatch(/^No pull request was opened.*The base is invalid/);
    github.overrides.clear();
    github.overrides.set(/^POST/, async (emulate) => {
      await emulate();
      github.overrides.set(/./, () => ({ status: 502, body: {} }));
      return { status: 502, body: {} };
    });
    const request = { id: randomUUID() };
    expect(await messageOf(open(request))).toContain('may have been opened');
    expect(await work.audited('pull_request.opened')).toMatchObject([{ outcome: 'unconfirmed' }]);
    github.overrides.clear();
    github.overrides.set(/check-runs/, () => ({ status: 502, body: {} }));
    expect((await open(request)).body).toMatchObject({ number: 1, checksUnread: expect.stringContaining('502') });
    expect(await there('GET', 'pulls')).toHaveLength(1);

    // A request that was refused does not take the agent's for its own.
    await there('PATCH', 'pulls/1', { state: 'closed' });
    const refused = { id: randomUUID() };
    github.overrides.set(/^POST/, () => ({ status: 422, body: refusal }));
    expect((await open(refused)).status).toBe(409);
    await there('POST', 'pulls', { title: 'By the agent', head: branch, base: 'main' });
    expect((await open(refused)).body.number).toBe(2);
    expect(await work.audited('pull_request.opened')).toMatchObject([{ number: 1 }]);
  });

  test('finds one that the agent opened, and not that of an earlier branch with the same name', async () => {
    const { work, branch, there, read, open, summary } = await begin();
    await there('POST', 'pulls', { title: 'By the agent', head: branch, base: 'main' });
    await work.push();
    await expect.poll(summary).toMatchObject({ number: 1 });
    expect((await open()).body).toMatchObject({ number: 1, title: 'By the agent' });
    expect(await work.audited('pull_request.opened')).toEqual([]);

    github.overrides.set(/pulls\?/, async (emulate) => {
      const { status, body } = await emulate();
      return { status, body: [{ ...body[0], state: 'closed', closed_at: '2020-01-01T00:00:00Z' }] };
    });
    expect([(await read()).state, await summary()]).toEqual(['none', null]);
  });

  test('pushes nothing from the base branch or with nothing new, and never forces', async () => {
    const { work, branch, start, remote, open } = await begin();
    const own = await start();
    own.commit('b');
    const before = remote.git('for-each-ref');
    const fromMain = tenant.api.post(`/v1/sessions/${own.id}/pull-request`, { id: randomUUID(), title: 'x' });
    expect(await messageOf(fromMain)).toContain('main is the base branch');
    work.git('reset', 'origin/main');
    expect(await messageOf(open())).toContain('has no commit that main lacks');
    expect(remote.git('for-each-ref')).toBe(before);
    const pushed = work.commit('a');
    await work.push();
    work.git('commit', '--amend', '--message=Reworded');
    expect(await messageOf(open())).toContain('was not forced');
    expect(remote.git('rev-parse', branch)).toBe(pushed);
  });

  test('lists check runs and statuses with what failed, and the comments', async () => {
    const { there, read, open, summary } = await begin();
    const { commit } = (await open()).body;
    const run = (name, conclusion, more = {}) =>
      there('POST', 'check-runs', {
        name,
        head_sha: commit,
        status: conclusion ? 'completed' : 'queued',
        conclusion,
        ...more,
      });
    const annotation = { path: 'a', start_line: 3, end_line: 3, annotation_level: 'failure', message: 'Not a number' };
    const unit = await run('unit', 'failure', {
      output: { title: '1 failed', summary: `ghp_${'a'.repeat(36)}`, annotations: [annotation] },
    });
    await run('lint', 'success', { details_url: 'javascript:alert(1)' });
    await run('slow', null);
    await run('docs', 'skipped');
    // The emulator has no statuses and no Actions app, and wraps its annotations. These are in GitHub's documented form.
    const statuses = [
      { id: 7, context: 'ci/deploy', state: 'error', description: 'No disk', target_url: 'https://ci.example/1' },
    ];
    const log = ['\x1b[31mexpected 2\x1b[0m', '##[error]Process completed with exit code 1.', 'Cleaning up'];
    github.overrides.set(/\/status\?/, () => ({ status: 200, body: { statuses } }));
    github.overrides.set(/\/logs$/, () => ({
      status: 200,
      body: log.map((line) => `2026-01-01T00:00:00.1Z ${line}\n`).join(''),
    }));
    github.overrides.set(/annotations$/, async (emulate) => ({
      status: 200,
      body: (await emulate()).body.check_annotations,
    }));
    github.overrides.set(/check-runs\?/, async (emulate) => {
      const runs = (await emulate()).body.check_runs.map((one) => ({ ...one, app: { slug: 'github-actions' } }));
      return { status: 200, body: { check_runs: runs } };
    });
    await there('POST', 'pulls/1/reviews', { event: 'REQUEST_CHANGES', body: 'Not yet' }, 'rita');
    await there('POST', 'pulls/1/reviews', { body: 'A draft' }, 'rita');
    await there('POST', 'pulls/1/comments', { body: 'Why\x1b[201~\0 this?', path: 'a', line: 1 }, 'rita');
    await there('POST', 'issues/1/comments', { body: 'Thanks' });

    const { checks, comments } = await read();
    expect(checks).toMatchObject([
      { id: 'status:7', name: 'ci/deploy', state: 'failed', detail: 'No disk', url: 'https://ci.example/1' },
      {
        id: `run:${unit.id}:${unit.completed_at}`,
        name: 'unit',
        state: 'failed',
        detail: `1 failed\n[masked]\n\na:3: Not a number\n\nexpected 2\n${log[1]}`,
      },
      { name: 'slow', state: 'pending' },
      { name: 'lint', state: 'passed', url: expect.stringMatching(/^http/) },
      { name: 'docs', state: 'skipped' },
    ]);
    expect(comments).toMatchObject([
      { author: 'rita', verdict: 'changes_requested', body: 'Not yet' },
      { author: 'rita', path: 'a', line: 1, body: expect.stringMatching(/^Why\P{Cc}* this\?$/u) },
      { author: 'acme', body: 'Thanks' },
    ]);
    expect((await summary()).checkCounts).toEqual({ failed: 2, pending: 1, passed: 1 });

    github.overrides.clear();
    github.overrides.set(/check-runs\?/, () => ({ status: 403, body: { message: 'Resource not accessible' } }));
    expect((await read()).checksUnread).toContain('Resource not accessible');
  });

  test("gives the push's link and a remedy where gh cannot serve, and sends another forge nothing", async () => {
    const { name, work, appearAt, print, read, open } = await begin();
    const link = 'https://forge.example/acme/shop/-/merge_requests/new';
    print('To create a merge request, visit:', link);
    github.signIn({ 'github.com': 'revoked' });
    github.overrides.set(/./, () => ({ status: 401, body: { message: 'Bad credentials' } }));
    expect((await read()).unavailable).toContain('no longer accepts');
    github.signIn({});
    expect(await messageOf(open())).toMatch(new RegExp(`is pushed.*not signed in to github.com.*${link}$`));
    expect(await work.audited('changes.pushed')).toHaveLength(1);
    github.signIn();
    appearAt(`https://me:hunter2@forge.example/acme/${name}.git`);
    const elsewhere = await read();
    expect(elsewhere).toMatchObject({
      state: 'none',
      link,
      unavailable: expect.stringContaining('--hostname forge.example'),
    });
    expect(JSON.stringify(elsewhere)).not.toContain('hunter2');
    // The look that follows a push may still be asking github.com.
    expect(github.requests.filter(({ host }) => host.includes('forge.example'))).toEqual([]);
  });

  test('says that gh is missing', async () => {
    // The usual PATH may have one.
    const PATH = join(tenant.dir, 'only-git');
    mkdirSync(PATH);
    symlinkSync('/usr/bin/git', join(PATH, 'git'));
    const machine = await tenant.addMachine({ env: { ...github.env, PATH } });
    const project = await addProject(tenant, { machine });
    project.appearAt('https://github.com/acme/shop');
    const { id } = await project.start('fix/a');
    expect((await tenant.api.get(`/v1/sessions/${id}/pull-request`)).body.unavailable).toContain(
      '`gh` is not installed',
    );
  });

  test('follows a remote to GitHub Enterprise, through an alias of git or of ssh, and from a fork', async () => {
    const { name, main, work, branch, appearAt, there, read, open } = await begin();
    const repositoryAt = async (url: string) => {
      main.git('remote', 'set-url', 'origin', url);
      return (await read()).target?.repository;
    };
    github.signIn({ 'github.com': TOKENS.rita, 'git.corp.example': TOKENS.acme });
    expect(await repositoryAt(`ssh://git@git.corp.example:2222/acme/${name}`)).toBe(`git.corp.example/acme/${name}`);
    expect(github.requests.findLast(({ path }) => path.includes(`/${name}/`)).host).toBe('git.corp.example');
    main.git('config', 'url.https://github.com/.insteadOf', 'hub:');
    expect(await repositoryAt(`hub:acme/${name}`)).toBe(`github.com/acme/${name}`);
    // ssh reads the settings of the real home, whatever HOME is.
    const ssh = join(github.bin, 'ssh');
    writeFileSync(ssh, '#!/bin/sh\nexec /usr/bin/ssh -F none -o HostName=github.com "$@"', { mode: 0o755 });
    onTestFinished(() => rmSync(ssh));
    expect(await repositoryAt(`work:acme/${name}`)).toBe(`github.com/acme/${name}`);

    await there('POST', 'forks', {}, 'rita');
    appearAt(`https://github.com/rita/${name}`);
    work.git('remote', 'add', 'upstream', `https://github.com/acme/${name}`);
    expect((await open()).body.target.repository).toBe(`github.com/acme/${name}`);
    expect(await there('GET', 'pulls')).toMatchObject([{ head: { label: `rita:${branch}` } }]);
  });

  test('keeps the overview current with nobody looking, and asks less often as it stays the same', async () => {
    const stack = await startStack({ repos: [], serverEnv: QUICK_SWEEP, runnerEnv: github.env });
    onTestFinished(() => stack.close());
    const { work, main, start, there, open, summary } = await begin({ on: stack });
    const { commit } = (await open()).body;
    // Another one has been the same for years, and was asked for just now.
    await start('quiet');
    await stack.sql`insert into workspaces (org_id, repo_id, worktree, pull_request)
      select org_id, repo_id, 'quiet', pull_request || '{"branch": "quiet", "changedAt": "2020-01-01T00:00:00.000Z"}'
      from workspaces where pull_request is not null
      on conflict (repo_id, worktree) do update set pull_request = excluded.pull_request`;
    await there('POST', 'check-runs', { name: 'unit', head_sha: commit, status: 'completed', conclusion: 'failure' });
    await expect.poll(summary).toMatchObject({ checkCounts: { failed: 1 } });

    const nextAsk = async () => {
      const { askedAt } = await summary();
      await expect.poll(async () => (await summary()).askedAt).not.toBe(askedAt);
    };

    // A forge that fails leaves the last answer, with its time.
    github.overrides.set(/./, () => ({ status: 500, body: {} }));
    const failingSince = new Date().toISOString();
    await nextAsk();
    await nextAsk();
    const { readAt, checkCounts } = await summary();
    expect([readAt <= failingSince, checkCounts.failed]).toEqual([true, 1]);

    github.overrides.clear();
    await stack.api.post(`/v1/sessions/${work.id}/stop`);
    main.git('worktree', 'remove', work.path);
    await there('PUT', 'pulls/1/merge', {});
    await expect.poll(summary).toMatchObject({ state: 'merged' });
    expect(github.requests.filter(({ path }) => path.includes('quiet'))).toEqual([]);
  });
});
