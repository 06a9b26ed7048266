import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { addCheckout, commitFile } from '../support/checkout.ts';
import { startTenant } from '../support/tenant.ts';

let tenant;
beforeAll(async () => {
  tenant = await startTenant();
});
afterAll(() => tenant?.close());

const FSCK = 'git fsck --strict --no-dangling 2>&1; find .git -name "*.lock"';

/** A command for git to run, which holds it up until the daemon has been killed. */
function trap() {
  const [reached, go] = [join(tenant.dir, randomUUID()), join(tenant.dir, randomUUID())];
  return {
    command: `touch ${reached}; for n in $(seq 600); do [ -e ${go} ] && break; sleep 0.1; done`,
    async kill(request: Promise<unknown>) {
      const answered = Promise.allSettled([request]);
      await expect.poll(() => existsSync(reached)).toBe(true);
      await tenant.machine.killRunner();
      writeFileSync(go, '');
      await answered;
      await tenant.machine.startRunner();
    },
  };
}

test('the daemon is killed during a checkpoint', async () => {
  const repo = await addCheckout(tenant, 'echo "a filter=slow" > .gitattributes; echo 1 > a');
  const { command, kill } = trap();
  repo.sh(`echo mine > a; git config filter.slow.clean '${command}; cat'`);
  const repository = () => repo.sh('find .git -type f -exec cksum {} + | sort');
  const before = repository();
  await kill(repo.start());
  expect([repo.sh(FSCK), repository(), repo.sh('cat a')]).toEqual(['', before, 'mine']);

  const session = await repo.start();
  repo.sh('echo agent > a');
  await session.post('restore', { scope: 'session', paths: ['a'] });
  expect(repo.sh('cat a')).toBe('mine');
});

test('the daemon is killed during a restore, which the next one finishes and can reverse', async () => {
  const repo = await addCheckout(tenant, 'mkdir d; echo old | tee d/1 d/2 d/3 d/4');
  const session = await repo.start();
  repo.sh('echo new | tee d/0 d/1 d/2 d/3 d/4');
  const { machine } = tenant;
  const plain = { ...machine.env };
  await machine.stopRunner();
  const preload = fileURLToPath(new URL('support/die-at-rename.cjs', import.meta.url));
  Object.assign(machine.env, {
    NODE_OPTIONS: `--require "${preload}"`,
    FARHAND_TEST_DIE_AT_RENAME: join(repo.path, 'd/2'),
  });
  await machine.startRunner();
  Object.assign(machine.env, { NODE_OPTIONS: plain.NODE_OPTIONS, FARHAND_TEST_DIE_AT_RENAME: undefined });

  const request = { id: randomUUID(), scope: 'uncommitted', paths: ['d/'] };
  expect((await session.post('restore', request)).body.error.code).toBe('runner_offline');
  expect(repo.sh('cat d/*; echo by hand > d/4')).toBe('old\nnew\nnew\nnew');
  await machine.killRunner();
  await machine.startRunner();
  expect(repo.sh('git status --short; cat d/4')).toBe(' M d/4\nby hand');
  const { undo } = (await session.post('restore', request)).body;
  await session.post('restore', { checkpoint: undo });
  expect([repo.sh('cat d/*'), repo.sh(FSCK)]).toEqual(['new\nnew\nnew\nnew\nnew', '']);
});

test.each([
  [
    'before its commit',
    (command: string) =>
      `printf '#!/bin/sh\n%s\n' '${command}' > .git/hooks/commit-msg; chmod +x .git/hooks/commit-msg`,
  ],
  ['as its files are written', (command: string) => `git config filter.slow.smudge '${command}; echo Done >&2; cat'`],
])('the daemon is killed during a merge, %s', async (_, hold) => {
  const repo = await addCheckout(tenant, 'echo "mine filter=slow" > .gitattributes; echo 1 > a');
  const session = await repo.start({ worktree: true });
  session.sh(`${commitFile('first')}; ${commitFile('mine')}`);
  const { command, kill } = trap();
  repo.sh(`${commitFile('theirs')}; echo draft > a; ${hold(command)}`);
  const request = { id: randomUUID() };
  await kill(session.post('merge', request));
  await expect.poll(() => repo.sh(`${FSCK}; git --no-optional-locks status --short`)).toBe(' M a');

  expect((await session.post('merge', request)).body.commits).toBe(2);
  expect(repo.sh(`cat a first mine; git rev-list --merges --count main; ${FSCK}`)).toBe('draft\nfirst\nmine\n1');
});
