import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Stack, startStack } from '../support/stack.ts';

let stack: Stack;
let root: string;
let repoId: string;

// One registered folder serves every test, and each makes it a new checkout.
beforeAll(async () => {
  stack = await startStack();
  ({ id: repoId, path: root } = stack.repo);
});
afterAll(() => stack?.close());

const git = (...args: string[]) =>
  execFileSync('git', args, { cwd: root, env: stack.machine.env, stdio: 'pipe' }).toString().trimEnd();
const numbered = (lines: number, word = 'line') => Array.from({ length: lines }, (_, n) => `${word} ${n}\n`).join('');

function write(files: Record<string, string | Buffer>, mode = 0o644) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content, { mode });
  }
}

function newCheckout(files?: Record<string, string>) {
  rmSync(root, { recursive: true });
  mkdirSync(root);
  git('init', '--initial-branch=main');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  if (!files) return;
  write(files);
  git('add', '.');
  git('commit', '--message=Start');
}

async function start(repo = repoId) {
  const { id } = await stack.api.startSession(repo);
  const path = `/v1/sessions/${id}`;
  const diff = async (query = '') => (await stack.api.get(`${path}/diff${query}`)).body;
  return {
    id,
    path,
    diff,
    files: async () => Object.fromEntries((await diff()).files.map((file) => [file.path, file])),
    commit: (paths: string[], more = {}) =>
      stack.api.post(`${path}/commit`, { id: randomUUID(), message: 'Work', paths, ...more }),
    /** Reads what the commit dialog would, and gives what its button would do. */
    async show() {
      const { head, branch, files } = await diff('?scope=uncommitted');
      const commit = (paths: string[]) =>
        stack.api.post(`${path}/commit`, { id: randomUUID(), message: 'Work', paths, shown: { head, branch, files } });
      return { files, commit };
    },
  };
}

const audited = (id: string, action: string) => stack.api.list('GET /v1/audit', { query: { targetId: id, action } });

test('shows every kind of change since the start, and touches nothing', async () => {
  newCheckout({ 'a.txt': 'one\n', 'old.txt': numbered(20), gone: 'bye\n', link: 'file\n', '.gitignore': '*.log\n' });
  const session = await start();
  write({ 'done.txt': 'committed\n', undone: 'x\n' });
  git('add', '.');
  git('commit', '--message=By the agent');
  const odd = ['sp ace.txt', '-rf', 'naïve 日本.md', 'new\nline', 'q"uo\\te\t\x01', ':(top)*'];
  write(Object.fromEntries(odd.map((name) => [name, 'odd\n'])));
  write({ 'a.txt': 'two\ndiff --git a/x b/x\n', 'pic.png': Buffer.of(0, 1, 2), 'x.log': 'ignored', empty: '' });
  write({ key: `-----BEGIN PRIVATE KEY-----\n${'A'.repeat(64)}\n-----END PRIVATE KEY-----\nghp_${'a'.repeat(36)}\n` });
  renameSync(join(root, 'old.txt'), join(root, 'new.txt'));
  for (const name of ['gone', 'undone', 'link']) rmSync(join(root, name));
  symlinkSync('a.txt', join(root, 'link'));
  git('init', 'inner');
  const ran = join(stack.dir, 'ran');
  write({ '.git/info/attributes': '*.txt diff=own\n' });
  write({ '.git/hooks/post-index-change': `#!/bin/sh\ntouch ${ran}\n` }, 0o755);
  for (const key of ['diff.external', 'diff.own.textconv', 'core.fsmonitor']) git('config', key, `touch ${ran};`);
  git('config', 'diff.noprefix', 'true');
  git('config', 'color.ui', 'always');
  const state = () => [readFileSync(join(root, '.git/index')), git('count-objects')];
  const before = state();

  const files = await session.files();
  expect(files).toMatchObject({
    'a.txt': { status: 'modified', patch: expect.stringContaining('\n-one\n+two\n+diff'), uncommitted: true },
    'done.txt': { status: 'added', additions: 1, uncommitted: false },
    'new.txt': { status: 'renamed', oldPath: 'old.txt', omitted: null },
    'pic.png': { status: 'added', omitted: 'binary', patch: '' },
    gone: { status: 'deleted', deletions: 1 },
    empty: { status: 'added', omitted: null },
    link: { patch: expect.stringMatching(/-file.*\+a\.txt/s) },
    undone: { omitted: 'undone', uncommitted: true },
    'inner/': { omitted: 'checkout', uncommitted: false },
    key: { patch: expect.stringMatching(/BEGIN.*\n\+\[masked]\n\+-----END.*\n\+\[masked]\n$/) },
  });
  for (const name of odd) expect(files[name], name).toMatchObject({ patch: expect.stringContaining('\n+odd\n') });
  expect(Object.keys(files)).toHaveLength(10 + odd.length);
  expect(state()).toEqual(before);
  expect(existsSync(ran)).toBe(false);
});

test('folds what is huge, and stays within a link frame', async () => {
  newCheckout({ a: '' });
  const session = await start();
  write({ big: numbered(20_000), bigger: numbered(200_000) });
  for (let n = 0; n < 30; n++) write({ [`control/${n}`]: `${n}${'\x01'.repeat(60_000)}` });
  for (let n = 0; n < 1000; n++) write({ [`many${n % 4}/${n}`]: `${n}\n` });
  const diff = await session.diff();
  expect([diff.files.length, diff.unlisted]).toEqual([1000, 32]);
  expect(JSON.stringify(diff).length).toBeLessThan(2 * 2 ** 20);
  expect(diff.files[0]).toMatchObject({ path: 'big', omitted: 'folded', patch: '', additions: 20_000 });
  expect((await session.diff('?path=big')).files).toMatchObject([{ patch: expect.stringContaining('+line 19999\n') }]);
  expect((await session.diff('?path=bigger')).files).toMatchObject([{ omitted: 'huge', patch: '' }]);
});

test('works before the first commit, and says when there is no checkout', async () => {
  newCheckout();
  const session = await start();
  write({ a: 'a\n', b: 'b\n' });
  expect(await session.diff()).toMatchObject({ base: null, branch: 'main', files: [{ path: 'a' }, { path: 'b' }] });
  expect((await session.commit(['a'])).status).toBe(200);
  expect(await session.files()).toMatchObject({ a: { uncommitted: false }, b: { uncommitted: true } });
  rmSync(join(root, '.git'), { recursive: true });
  expect((await session.diff()).error.message).toContain('is not a git checkout');
});

test('keeps to the repo, where that is a subfolder of a checkout', async () => {
  newCheckout({ 'app/a': 'a\n', secret: 's\n' });
  const session = await start((await stack.addRepo({ name: 'app', path: join(root, 'app') })).id);
  write({ 'app/a': 'A\n', 'app/b': 'b\n', secret: 'S\n', other: 'o\n' });
  expect(await session.diff()).toMatchObject({ files: [{ path: 'a' }, { path: 'b', omitted: null }] });
  expect((await session.commit(['../secret'])).status).toBe(409);
  await session.commit(['a', 'b']);
  expect(git('status', '--short')).toBe(' M secret\n?? other');
  await stack.api.post(`${session.path}/stop`);
});

test('commits only the chosen files, and only once', async () => {
  newCheckout({ staged: '1\n', old: numbered(20), 'a*': '1\n', ab: '1\n' });
  const session = await start();
  write({ staged: '2\n', 'a*': '2\n', ab: '2\n', 'new file': 'n\n', left: 'l\n' });
  git('add', 'staged');
  renameSync(join(root, 'old'), join(root, 'moved'));
  const request = { id: randomUUID(), message: '#12 --amend $(x)\n\nWhy' };
  const commit = () => session.commit(['a*', 'new file', 'old', 'moved'], request);
  const answers = await Promise.all([commit(), commit()]);
  expect(git('show', '--name-status', '--format=%B')).toBe(
    `${request.message}\n\n\nM\ta*\nR100\told\tmoved\nA\tnew file`,
  );
  expect(git('status', '--short')).toBe(' M ab\nM  staged\n?? left');

  write({ 'a*': '3\n' });
  answers.push(await commit());
  expect(answers.map(({ body }) => body)).toEqual(Array(3).fill({ commit: git('rev-parse', 'HEAD') }));
  expect(await audited(session.id, 'changes.committed')).toHaveLength(1);
});

test("a refused commit has git's own words, and leaves the index as it was", async () => {
  newCheckout();
  const session = await start();
  write({ 'b.js': 'b\n' });
  write(
    { '.git/hooks/pre-commit': '#!/bin/sh\necho "lint: $(git diff --cached --name-only -- "*.js")"; exit 1' },
    0o755,
  );
  expect((await session.commit(['b.js'])).body.error.message).toBe('Nothing was committed. Git said:\nlint: b.js');
  rmSync(join(root, '.git/hooks/pre-commit'));
  git('config', '--unset', 'user.email');
  git('config', 'user.useConfigOnly', 'true');
  expect((await session.commit(['b.js'])).body.error.message).toContain('Please tell me who you are');
  expect(git('status', '--short')).toBe('?? b.js');
});

test('commits the deletion of a file that is now ignored, and never its content', async () => {
  newCheckout({ '.env': 'PASSWORD=\n' });
  const session = await start();
  write({ '.env': 'PASSWORD=hunter2\n', '.gitignore': '.env\n*.key\n', 'a.key': 'k\n' });
  git('rm', '--cached', '--force', '.env');
  expect((await session.files())['.env'].status).toBe('deleted');
  expect((await session.commit(['.env', '.gitignore', 'a.key'])).status).toBe(200);
  expect(git('show', '--name-status', '--format=')).toBe('D\t.env\nA\t.gitignore');
  expect(git('status', '--short')).toBe('');
  expect(readFileSync(join(root, '.env'), 'utf8')).toContain('hunter2');
});

test('commits no file whose conflict a rebase has left open', async () => {
  newCheckout({ a: 'base\n' });
  const session = await start();
  const base = git('rev-parse', 'HEAD');
  const [theirs] = ['theirs', 'ours'].map((text) => {
    git('reset', '--hard', base);
    write({ a: `${text}\n` });
    git('commit', '--all', `--message=${text}`);
    return git('rev-parse', 'HEAD');
  });
  expect(() => git('rebase', theirs)).toThrow();
  expect((await session.commit(['a'])).body.error.message).toMatch(/a has a conflict/);
  expect(git('rev-parse', 'HEAD')).toBe(theirs);
});

test('says that a folded file adds a secret', async () => {
  newCheckout({ a: '' });
  const session = await start();
  write({ clean: numbered(20_000), dump: `${numbered(20_000)}ghp_${'a'.repeat(36)}\n` });
  expect((await session.show()).files.map(({ path, omitted, addsSecret }) => [path, omitted, addsSecret])).toEqual([
    ['clean', 'folded', undefined],
    ['dump', 'folded', true],
  ]);
});

test("shows a commit's own lines, and commits them whatever is staged or written meanwhile", async () => {
  newCheckout({ a: '', old: numbered(20), run: 'x\n' });
  const session = await start();
  write({ a: numbered(10) });
  git('commit', '--all', '--message=By the agent');
  write({ a: 'staged\n' });
  git('add', 'a');
  write({ a: numbered(11), 'é "key"': `ghp_${'a'.repeat(36)}\n` });
  renameSync(join(root, 'old'), join(root, 'new'));
  chmodSync(join(root, 'run'), 0o755);
  write({ '.git/hooks/pre-commit': '#!/bin/sh\necho late >> a' }, 0o755);

  const { files, commit } = await session.show();
  expect(files.map(({ path, additions, addsSecret }) => [path, additions, addsSecret])).toEqual([
    ['a', 1, undefined],
    ['new', 0, undefined],
    ['run', 0, undefined],
    ['é "key"', 1, true],
  ]);
  expect((await commit(['a', 'old', 'new', 'run', 'é "key"'])).body).toEqual({ commit: git('rev-parse', 'HEAD') });
  expect(`${git('show', 'HEAD:a')}\n`).toBe(numbered(11));
  expect(git('show', '--summary', '--format=')).toMatch(/rename old => new.*100644 => 100755 run/s);
  expect(git('status', '--short')).toBe(' M a');
});

test('refuses a commit if anything has moved since it was shown', async () => {
  newCheckout({ a: '1\n', gone: '1\n' });
  const session = await start();
  const moves: [() => unknown, string][] = [
    [() => write({ a: '3\n' }), 'a changed after'],
    [() => write({ a: '1\n' }), 'a changed after'],
    [() => write({ gone: 'back\n' }), 'gone changed after'],
    [() => chmodSync(join(root, 'a'), 0o755), 'a changed after'],
    [() => git('commit', '--allow-empty', '--message=Other'), 'The last commit on main has changed'],
    [() => git('switch', '--create', 'other'), 'has moved to other'],
  ];
  for (const [move, words] of moves) {
    write({ a: '2\n' });
    rmSync(join(root, 'gone'), { force: true });
    const { commit } = await session.show();
    move();
    expect((await commit(['a', 'gone'])).body.error).toEqual({
      code: 'conflict',
      message: expect.stringContaining(words),
    });
  }
  expect(git('log', '--all', '--format=%s')).toBe('Other\nStart');
});

test('takes a path for one file, even where a folder has its name', async () => {
  newCheckout({ a: '1\n', b: '1\n' });
  const session = await start();
  rmSync(join(root, 'a'));
  write({ 'a/private': 'p\n', 'src/x': 'x\n', b: '2\n' });
  expect((await session.commit(['src', 'b'])).body.error?.message).toContain('src is a folder');
  expect((await session.commit(['a/private'])).body.error?.message).toContain('a would be deleted too');
  await session.commit(['a']);
  expect(git('show', '--name-status', '--format=')).toBe('D\ta');
});

test("names what a hook changed, and leaves another git's lock alone", async () => {
  newCheckout({ a: '1\n' });
  const session = await start();
  write({ a: '2\n', '.git/index.lock': '' });
  expect((await session.commit(['a'])).body.error.message).toContain('Another git process');
  rmSync(join(root, '.git/index.lock'));
  write({ '.git/hooks/pre-commit': '#!/bin/sh\necho formatted > a; git add a' }, 0o755);
  expect((await session.commit(['a'])).body.changedByHooks).toEqual(['a']);
  expect(git('status', '--short')).toBe('');
});

test('commits no file that was left out and that a hook stages, until it is chosen too', async () => {
  newCheckout({ a: '1\n' });
  const session = await start();
  const head = git('rev-parse', 'HEAD');
  git('config', 'commit.verbose', 'true');
  write({ a: '2\n', 'clé privée': 'x\n' });
  write({ '.git/hooks/pre-commit': '#!/bin/sh\ngit add --all' }, 0o755);
  const before = git('status', '--short');
  expect((await session.commit(['a'])).body.error.message).toMatch(/^Nothing was committed. clé privée would be added/);
  expect([git('rev-parse', 'HEAD'), git('status', '--short')]).toEqual([head, before]);
  expect((await session.commit(['a', 'clé privée'])).body).toEqual({ commit: git('rev-parse', 'HEAD') });
  expect([git('log', '-1', '--format=%b'), git('status', '--short')]).toEqual(['', '']);
});

test('a commit that outlives its daemon frees the index, and brings it up to date', async () => {
  newCheckout({ a: '1\n' });
  const session = await start();
  const hook = '#!/bin/sh\ntouch .git/waiting; for _ in $(seq 600); do [ -e .git/go ] && break; sleep 0.1; done';
  write({ a: '2\n', '.git/hooks/pre-commit': hook }, 0o755);
  const asked = session.commit(['a']);
  await expect.poll(() => existsSync(join(root, '.git/waiting'))).toBe(true);
  await stack.killRunner();
  write({ '.git/go': '' });
  await asked;
  await expect.poll(() => existsSync(join(root, '.git/index.lock'))).toBe(false);
  expect([git('show', 'HEAD:a'), git('status', '--short')]).toEqual(['2', '']);
  await stack.startRunner();
});

test('counts the sessions that share the folder, and outlasts the session and its record', async () => {
  newCheckout({ a: '' });
  const [session, other] = [await start(), await start()];
  const { otherSessions } = await session.diff();
  await stack.api.post(`${other.path}/stop`);
  expect((await session.diff()).otherSessions).toBe(otherSessions - 1);
  write({ a: 'a\n' });
  expect(await other.diff()).toMatchObject({ startUnknown: false, files: [{ path: 'a' }] });

  await stack.stopRunner();
  rmSync(join(stack.machine.home, 'runner/sessions', other.id), { recursive: true });
  await stack.startRunner();
  expect(await other.diff()).toMatchObject({ startUnknown: true, files: [{ path: 'a' }] });
  const { cwd: worktree } = await stack.api.startSession(repoId, { worktree: 'side' });
  await stack.sql`update sessions set cwd = ${worktree} where id = ${other.id}`;
  expect(await other.diff()).toMatchObject({ branch: 'side', files: [] });
  const unregistered = join(stack.dir, 'unregistered');
  git('init', unregistered);
  await stack.sql`update sessions set cwd = ${unregistered} where id = ${other.id}`;
  expect((await other.diff()).error.code).toBe('forbidden');
});
