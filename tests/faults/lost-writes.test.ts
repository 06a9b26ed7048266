import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addCheckout, commitFile } from '../support/checkout.ts';
import { QUICK_SWEEP } from '../support/cli.ts';
import { startStack } from '../support/stack.ts';
import { FaultProxy } from './support/proxy.ts';

test('writes whose answers die with the server reach the timeline, and no other is started', async () => {
  const stack = await startStack({ repos: [], serverEnv: QUICK_SWEEP });
  const proxy = await FaultProxy.start(Number(new URL(stack.url).port));
  onTestFinished(() => Promise.all([stack.close(), proxy.close()]));
  stack.machine = await stack.addMachine({ url: `http://127.0.0.1:${proxy.port}` });
  const repo = await addCheckout(stack, 'echo 1 | tee a b');
  const session = await repo.start({ worktree: true });
  session.sh(`${commitFile('mine')}; echo draft | tee a b`);
  const wait = 'touch .git/waiting; for _ in $(seq 600); do [ -e .git/go ] && break; sleep 0.1; done';
  repo.sh(`${commitFile('theirs')}; printf '#!/bin/sh\ncd ${repo.path}; %s\n' '${wait}' > .git/hooks/commit-msg`);
  repo.sh('chmod +x .git/hooks/commit-msg');
  const pending = async () => (await stack.sql`select kind from pending_writes order by 1`).map(({ kind }) => kind);
  const discard = (path) => session.post('restore', { scope: 'uncommitted', paths: [path] });

  proxy.blackHole('up');
  const asked = [discard('a'), session.post('merge')];
  await expect.poll(() => session.sh('cat a') === '1' && existsSync(join(repo.path, '.git/waiting'))).toBe(true);
  proxy.blackHole('down');
  const answers = Promise.allSettled([...asked, discard('b')]);
  await expect.poll(pending).toEqual(['merge', 'restore', 'restore']);
  await stack.killServer();
  const killedAt = Date.now();
  await answers;
  proxy.cut();
  proxy.mode = 'open';
  await stack.startServer();

  // The merge is still in its hook.
  await expect.poll(() => stack.server.stdout + stack.server.stderr).toContain('the outcome of a write is not known');
  repo.sh('touch .git/go');
  await expect.poll(pending).toEqual([]);
  const events = await stack.api.listAt(`/v1/sessions/${session.id}/events`);
  const [restored, ...more] = events.filter(({ type }) => type === 'files.restored').map(({ data }) => data);
  expect([restored, more]).toMatchObject([{ paths: ['a'], by: { name: 'owner' } }, []]);
  expect(Date.parse(events.find(({ data }) => data === restored).at)).toBeLessThan(killedAt);
  expect(events.filter(({ data }) => data.code === 'merged_into_base')).toHaveLength(1);
  for (const action of ['changes.restored', 'changes.merged'])
    expect(await session.audited(action)).toMatchObject([{ actor: { name: 'owner' } }]);

  await session.post('restore', { checkpoint: restored.undo });
  expect([session.sh('cat a b'), repo.sh('cat mine'), await pending()]).toEqual(['draft\ndraft', 'mine', []]);
});
