import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { LINK_VERSION, maskAll } from '@farhand/protocol';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { drive } from '../engines/support/driver.ts';
import { Api } from '../support/api.ts';
import { createDatabase } from '../support/database.ts';
import { Machine } from '../support/machine.ts';
import { Stack } from '../support/stack.ts';
import { story } from '../support/story.ts';
import { answersWith, columnsWith, walkRoutes } from '../support/walk-routes.ts';
import {
  copyRewritten,
  FIXTURES,
  filesIn,
  migrations,
  moveRoot,
  PASSWORD,
  PASTED_SECRET,
  ROOT,
  repoIn,
  runnerIn,
  TOKENS,
} from './fixtures/release.ts';
import { askShell } from './support/main-job.ts';
import { CHECKOUT, run } from './support/programs.ts';
import { restore } from './support/restore.ts';

const RELEASES = readdirSync(FIXTURES).filter((name) => /^\d/.test(name));

it('has fixtures of this version, which `npm run fixtures` makes', () => {
  expect(RELEASES).toContain(JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8')).version);
});

describe.each(RELEASES)('what version %s left behind', (version) => {
  const root = mkdtempSync('/tmp/farhand-test-');
  const moveHere = (text: string) => moveRoot(text, ROOT, root);
  const read = (file: string) => moveHere(readFileSync(join(FIXTURES, version, file), 'utf8'));
  const { answers, sessions, migrations: released } = JSON.parse(read('expected.json'));
  const worktree = answers['/v1/sessions'].find(({ id }) => id === sessions.parrot).cwd;
  let stack: Stack;
  let api: Api;

  /** Git's own files are no part of the fixture. */
  async function makeCheckouts({ env }: Machine): Promise<void> {
    const git = (...args: string[]) => run(['git', ...args], { cwd: repoIn(root), env });
    mkdirSync(repoIn(root), { recursive: true });
    await git('init');
    await git(
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '--allow-empty',
      '--message=Start',
    );
    await git('worktree', 'add', '-b', 'feathers', worktree);
  }

  beforeAll(async () => {
    stack = new Stack(await createDatabase());
    await restore(stack.database.url, read('database.sql'));
    await stack.startServer();
    api = new Api(stack.url, TOKENS.owner);
  });
  beforeEach(({ onTestFailed }) => onTestFailed(() => stack.printLogs()));
  afterAll(async () => {
    await stack?.close();
    rmSync(root, { recursive: true, force: true });
  });

  it('has its migrations unchanged, with any new ones after them', () => {
    expect(migrations().slice(0, released.length)).toEqual(released);
    for (const { when } of migrations().slice(released.length)) expect(when).toBeGreaterThan(released.at(-1).when);
  });

  story('opens whole, and goes on with a runner', (step) => {
    step('answers with all that it answered then', async () => {
      // The one thing that is meant to go: the token of a machine that had been revoked.
      const tokens = answers['/v1/tokens'].filter(({ name }) => name !== 'farhand login on lost laptop');
      // A machine that greeted with an older link must now upgrade, and the server says so in place of "offline".
      const outdated = await stack.sql`select from runners where link_version < ${LINK_VERSION} and revoked_at is null`;
      const away = outdated.length > 0 ? 'outdated' : 'offline';
      const then = JSON.stringify({ ...answers, '/v1/tokens': tokens });
      const expected = JSON.parse(then.replaceAll('"connectivity":"offline"', `"connectivity":"${away}"`));
      for (const [path, items] of Object.entries(expected)) {
        expect(maskAll(await api.listAt(path)), path).toMatchObject(maskAll(items));
      }
      expect(await api.list('GET /v1/runs')).toMatchObject([{ state: 'done', verified: true }]);
      // 0.1.0 did not store these two, and no runner has greeted yet.
      const engines = (await api.list('GET /v1/runners')).flatMap((runner) => runner.engines);
      expect(engines.map(({ name }) => name)).toEqual(expect.arrayContaining(['claude', 'shell', 'parrot']));
      for (const { name, supports } of engines) {
        const interrupt = !['shell', 'parrot'].includes(name);
        expect(supports, name).toMatchObject({ interrupt, chat: name === 'claude' });
      }
      await expect
        .poll(() => api.list('GET /v1/search', { query: { q: 'marmalade' } }))
        .toMatchObject([{ sessionId: sessions.shell }]);
      await expect
        .poll(() => api.list('GET /v1/search', { query: { q: 'hello' } }))
        .toMatchObject([{ sessionId: sessions.parrot }]);
    });

    step('masks the secrets that it stored whole, and does not rewrite them', async () => {
      const telltale = PASTED_SECRET.slice(4, 12);
      const idsOf = (kind) => answers[`/v1/${kind}`].map(({ id }) => id);
      const ids = Object.fromEntries(['sessions', 'chats', 'runs', 'asks', 'repos'].map((kind) => [kind, idsOf(kind)]));
      ids.messages = (await stack.sql`select id from messages`).map(({ id }) => id);
      for (const token of [TOKENS.owner, TOKENS.member]) {
        const walked = await walkRoutes(new Api(api.url, token), ids, { words: ['Tidy', 'ghp', PASTED_SECRET] });
        expect(answersWith(walked, telltale)).toEqual([]);
      }
      const stored = (await columnsWith(stack.sql, telltale)).includes('messages.text');
      expect(stored).toBe(read('database.sql').includes(telltale));
    });

    step('keeps its passwords, tokens and shares', async () => {
      const signIn = await fetch(`${api.url}/v1/sign-in`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', origin: api.url },
        body: JSON.stringify({ email: 'vic@org1.example', password: PASSWORD }),
      });
      expect(signIn.status).toBe(200);
      const [member, readOnly] = [TOKENS.member, TOKENS.readOnly].map((token) => new Api(api.url, token));
      expect(await member.list('GET /v1/sessions')).toMatchObject([{ id: sessions.claude }]);
      expect([(await readOnly.get('/v1/chats')).status, (await readOnly.post('/v1/chats')).status]).toEqual([200, 403]);
    });

    step('is taken up by a runner, which sends what the server lacked and repeats nothing', async () => {
      const saved = join(FIXTURES, version, 'runner');
      const here = (text: string) => moveHere(text).replace(/"url": ".*"/, `"url": "${stack.url}"`);
      copyRewritten(filesIn(saved), saved, runnerIn(root), here);
      const machine = new Machine(join(root, 'machine1'), api);
      stack.machines.push(machine);
      machine.runnerId = answers['/v1/repos'][0].runnerId;
      await makeCheckouts(machine);
      await machine.startRunner();

      for (const [name, reason] of [['shell', 'exited'], ['parrot', 'lost'], ['claude']]) {
        await drive(api, sessions[name]).reaches({ state: 'ended' });
        const news = reason ? [{ type: 'session.ended', data: { reason } }] : [];
        const before = maskAll(answers[`/v1/sessions/${sessions[name]}/events`]);
        expect(await api.events(sessions[name]), name).toMatchObject([...before, ...news]);
      }
    });

    step('goes on with its repo, its worktree and its own engine', async () => {
      const [repo] = await api.list('GET /v1/repos');
      expect(repo).toMatchObject({ id: answers['/v1/repos'][0].id, path: repoIn(root) });
      expect((await askShell(api, 'basename $PWD')).output).toBe('demo');
      expect(await api.list('GET /v1/repos/{id}/worktrees', { id: repo.id })).toMatchObject([
        { path: worktree, branch: 'feathers' },
      ]);

      const parrot = drive(api, (await api.call('POST /v1/sessions/{id}/resume', { id: sessions.parrot })).id);
      await parrot.deliver('again');
      await expect.poll(parrot.screen).toContain('heard <again>');
      expect((await parrot.session()).cwd).toBe(worktree);
    });
  });
});
