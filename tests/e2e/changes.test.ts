import { randomBytes, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { addCheckout, commitFile } from '../support/checkout.ts';
import { startTenant } from '../support/tenant.ts';

let tenant;
beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant?.close());

test("a worktree's changes are its own after a rebase or a merge", async () => {
  const repo = await addCheckout(tenant);
  const session = await repo.start({ worktree: true });
  session.sh(commitFile('mine'));
  repo.sh(commitFile('theirs'));
  session.sh('git rebase main');
  expect(await session.get('/diff')).toMatchObject({ files: [{ path: 'mine' }], baseBranch: 'main' });
  repo.sh(commitFile('more'));
  session.sh('git merge --no-commit main; seq 3 > new');
  expect(await session.paths()).toEqual(['mine', 'new']);
  session.sh('git commit --no-edit');
  expect(await session.paths()).toEqual(['mine', 'new']);
  expect((await session.get('')).changes).toEqual({ files: 2, additions: 4, deletions: 0 });
});

test('work that was there before the session shows only under Uncommitted, also after a resume', async () => {
  const repo = await addCheckout(tenant, 'seq 9 > a; echo 1 > b');
  repo.sh('echo mine >> a; echo mine > b; echo mine > draft; mkdir out; echo 1 > out/x');
  const session = await repo.start();
  expect(await session.get('/diff')).toMatchObject({ files: [], uncommitted: 4 });
  session.sh('echo agent >> a; echo out > .gitignore');
  await session.post('stop');
  const { id } = (await session.post('resume')).body;
  const { files } = (await tenant.api.get(`/v1/sessions/${id}/diff`)).body;
  expect(files).toMatchObject([{ path: '.gitignore' }, { path: 'a', additions: 1, uncommitted: true }]);
  expect(await session.paths('?scope=uncommitted')).toEqual(['.gitignore', 'a', 'b', 'draft']);
});

test("says that earlier work shows too, if the session's first checkpoint could not be taken", async () => {
  const repo = await addCheckout(tenant, "echo 1 > a; echo 'a filter=broken' > .gitattributes");
  repo.sh('echo earlier > a; git config filter.broken.clean false; git config filter.broken.required true');
  const session = await repo.start();
  session.sh(`git config --remove-section filter.broken; ${commitFile('new')}`);
  expect(await session.get('/diff')).toMatchObject({
    noStartCheckpoint: true,
    files: [{ path: 'a' }, { path: 'new' }],
  });
  expect((await tenant.machine.cli(['diff', repo.name])).stderr).toContain('no checkpoint from the start');
  const { body } = await session.post('restore/plan', { id: undefined, scope: 'session', paths: ['a'] });
  expect(body.warnings).toEqual([expect.stringContaining('may be from before it')]);
  expect(await (await repo.start()).get('/diff')).not.toHaveProperty('noStartCheckpoint');
});

test("a first checkpoint that is too slow to wait for hides none of the session's work", async () => {
  const repo = await addCheckout(tenant, "echo 1 | tee a b; echo 'a filter=slow' > .gitattributes");
  // Git compares a file's content only if its size is the same, and reads `a` before `b`.
  const wait = 'for _ in $(seq 600); do [ -e .git/go ] && break; sleep 0.1; done; cat';
  repo.sh(`echo 2 > a; git config filter.slow.clean '${wait}'`);
  const session = await repo.start();
  await session.post('messages', { text: 'echo made > b; touch .git/go' });
  await expect.poll(() => repo.sh('cat b')).toBe('made');
  // Checkpoints in one folder take turns, so the first has ended once this session has its own.
  await repo.start();
  expect(await session.get('/diff')).toMatchObject({ noStartCheckpoint: true, files: [{ path: 'a' }, { path: 'b' }] });
});

test("warns before it discards what a merge brought into the repo's own folder", async () => {
  const repo = await addCheckout(tenant);
  repo.sh(`git branch work; ${commitFile('theirs')}; git switch -q work`);
  const session = await repo.start();
  session.sh(`${commitFile('mine')}; git merge -q main`);
  const warningsFor = async (path) =>
    (await session.post('restore/plan', { id: undefined, scope: 'session', paths: [path] })).body.warnings;
  expect([await warningsFor('mine'), await warningsFor('theirs')]).toEqual([
    [],
    [expect.stringContaining('came in with')],
  ]);
});

test("a shell's changes reach the overview with nobody looking", async () => {
  const session = await (await addCheckout(tenant)).start();
  await session.post('messages', { text: 'seq 5 > made' });
  await expect.poll(async () => (await session.get('')).changes).toEqual({ files: 1, additions: 5, deletions: 0 });
});

test('a flood is folded into its folder, which can be opened, committed and discarded', async () => {
  const session = await (await addCheckout(tenant, 'mkdir src; echo 1 > src/old')).start();
  const flood = (folder: string, count: number) =>
    `mkdir -p ${folder}; for n in $(seq ${count}); do echo $n > ${folder}/$n; done`;
  session.sh(`${flood('node_modules/a', 1500)}; ${flood('made', 301)}; echo 2 > src/old; echo hello > src/new`);
  const { files, totals, head, branch } = await session.get('/diff?scope=uncommitted');
  expect(files).toMatchObject([
    { path: 'src/new', omitted: null, patch: expect.stringContaining('+hello') },
    { path: 'src/old', omitted: null },
    { path: 'made/', omitted: 'folder', fileCount: 301 },
    { path: 'node_modules/', omitted: 'folder', fileCount: 1500, additions: 1500, uncommitted: true },
  ]);
  expect(totals.files).toBe(1803);
  expect(await session.paths('?path=made/')).toHaveLength(301);

  const commit = () => session.post('commit', { message: 'Made', paths: ['made/'], shown: { head, branch, files } });
  session.sh('touch made/unseen');
  expect((await commit()).body.error.message).toContain('made/ changed after');
  session.sh('rm made/unseen');
  expect((await commit()).status).toBe(200);
  expect((await session.post('restore', { scope: 'uncommitted', paths: ['node_modules/'] })).body.unlisted).toBe(500);
  expect(session.sh('git status --short')).toBe(' M src/old\n?? src/new');
});

test('says that line endings changed, lists a submodule with edits, and gives more context', async () => {
  const submodule = 'git init -q lib; git -C lib -c user.name=T -c user.email=t@x commit -q --allow-empty -m 1';
  const session = await (await addCheckout(tenant, `seq 3 > dos; seq 100 > long; ${submodule}`)).start();
  session.sh(String.raw`perl -pi -e 's/\n/\r\n/' dos; perl -pi -e s/^50$/fifty/ long; touch lib/new`);
  const { files } = await session.get('/diff');
  expect(files.map(({ path, lineEndings, omitted }) => [path, lineEndings ?? omitted])).toEqual([
    ['dos', 'crlf'],
    ['lib', 'checkout'],
    ['long', null],
  ]);
  expect((await session.get('/diff?path=long&context=20')).files[0].patch).toContain('@@ -30,41 +30,41 @@');
});

test.each(['merge', 'cherry-pick'])('Commit finishes a %s whose conflict is resolved', async (command) => {
  const repo = await addCheckout(tenant);
  repo.sh(
    `git switch -qc side; echo side > b; git add b; ${commitFile('a', 'side')}; git switch -q main; ${commitFile('a', 'main')}`,
  );
  const session = await repo.start();
  session.sh(`! git ${command} side; touch notes`);
  expect((await session.get('/diff')).underWay).toBe(command);
  const commit = async (...paths: string[]) =>
    (await session.post('commit', { message: 'Both', paths })).body.error?.message;
  expect(await commit('a', 'b')).toContain('a has a conflict');
  session.sh('echo both > a');
  expect(await commit('a')).toContain(`b is a part of the ${command}`);
  expect(await commit('a', 'b')).toBeUndefined();
  expect(session.sh('git log -1 --format=%p').split(' ')).toHaveLength(command === 'merge' ? 2 : 1);
  expect(session.sh('git show HEAD:a HEAD:b; git status --short')).toBe('both\nside\n?? notes');
  expect((await session.get('/diff')).underWay).toBeNull();
});

test('a merge that keeps its own side is committed only once that is chosen', async () => {
  const repo = await addCheckout(tenant);
  repo.sh(`git switch -qc side; ${commitFile('a', 'side')}; git switch -q main; ${commitFile('a', 'main')}`);
  const session = await repo.start();
  const commit = async () => (await session.post('commit', { message: 'Ours', paths: [] })).status;
  expect(await commit()).toBe(400);
  session.sh('! git merge side; echo main > a');
  const { files, head, branch } = await session.get('/diff?scope=uncommitted');
  expect(files).toMatchObject([{ path: 'a', omitted: 'staged', conflict: true, uncommitted: true }]);
  expect(await commit()).toBe(409);
  expect((await session.post('commit', { message: 'Ours', paths: ['a'], shown: { head, branch, files } })).status).toBe(
    200,
  );
  expect(session.sh('git branch --merged; git status --short')).toBe('* main\n  side');
});

test('a file is discarded as it was shown, once, and can be brought back', async () => {
  const repo = await addCheckout(tenant, 'echo 1 | tee a b');
  repo.sh('echo mine > a');
  const session = await repo.start();
  session.sh('echo 2 | tee a b; git add b');
  const target = { scope: 'session', paths: ['a'] };
  const { files, version } = (await session.post('restore/plan', target)).body;
  expect(files).toEqual([{ path: 'a', action: 'change', changedSince: false }]);
  session.sh('echo 3 > a');
  expect((await session.post('restore', { ...target, shown: version })).body.error.message).toContain(
    'have changed since',
  );

  const request = { ...target, id: randomUUID() };
  const { undo } = (await session.post('restore', request)).body;
  expect(session.sh('cat a b')).toBe('mine\n2');
  session.sh('echo later > a');
  expect((await session.post('restore', request)).body.undo).toBe(undo);
  expect(session.sh('cat a')).toBe('later');
  expect(await session.audited('changes.restored')).toHaveLength(1);
  const told = (await tenant.api.events(session.id)).filter(({ type }) => type === 'files.restored');
  expect(told).toMatchObject([{ data: { undo, paths: ['a'], target: 'scope' } }]);

  expect((await session.post('restore', { checkpoint: undo })).body.files).toMatchObject([{ changedSince: true }]);
  await session.post('restore', { scope: 'uncommitted', paths: ['b'] });
  expect(session.sh('cat a b; git show :b')).toBe('3\n1\n2');
  for (const [body, status] of [
    [{ scope: 'session', paths: ['../a'] }, 409],
    [{ scope: 'session' }, 400],
    [{ checkpoint: randomUUID() }, 404],
    [{ beforeTurn: randomUUID() }, 404],
  ])
    expect((await session.post('restore', body)).status, JSON.stringify(body)).toBe(status);
});

test('`farhand diff` prints the changes as text, with the folded ones', async () => {
  const repo = await addCheckout(tenant);
  const session = await repo.start();
  session.sh(String.raw`printf '\033[2Jtwo\n' > a; seq 20000 > long; printf '\0' > picture`);
  const { stdout } = await tenant.machine.cli(['diff', repo.name]);
  expect(stdout).toMatch(/\n-1\n\+two\n.*\+20000\n# picture \(added\): a binary file\n$/s);
  expect((await tenant.machine.cli(['diff', repo.name, '--stat'])).stdout).toContain('3 files, +20001 -1');
  expect((await tenant.machine.cli(['undo', repo.name])).stderr).toContain('has had no turns');
  expect((await tenant.machine.cli(['undo', repo.name, '--reverse', 'abc'])).stderr).toContain('takes the whole id');
});

test('lists what is only staged, and counts a rename once', async () => {
  const session = await (await addCheckout(tenant, 'seq 9 > a')).start();
  session.sh('git mv a z; echo x > key; git add key; rm key');
  expect(await session.get('/diff?scope=uncommitted')).toMatchObject({
    files: [{ path: 'z' }, { path: 'key', omitted: 'staged', uncommitted: false }],
    uncommitted: 1,
  });
});

test('a private key is masked in a patch that lacks its first line', async () => {
  const lines = Array.from({ length: 9 }, () => randomBytes(48).toString('base64').replace(/^./, 'M'));
  const key = ['-----BEGIN PRIVATE KEY-----', ...lines, '-----END PRIVATE KEY-----', 'port: 1'].join('\n');
  const session = await (await addCheckout(tenant, `echo '${key}' | tee pem | sed 's/^/  /' > yml`)).start();
  session.sh('perl -pi -e "s/port: 1/port: 2/" yml; perl -ni -e "print unless 7..7" pem');
  const patches = (await session.get('/diff')).files.map(({ patch }) => patch).join('');
  expect(lines.filter((line) => patches.includes(line.slice(0, 20)))).toEqual([]);
  expect(patches).toContain('+  port: 2');
});
