import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CheckpointStore } from '../src/checkpoints/store.ts';
import { Git } from '../src/git/git.ts';
import type { Goal } from '../src/restore/goal.ts';
import { planGoal, planReversal } from '../src/restore/plan.ts';
import { type Plan, RestoreFolder } from '../src/restore/records.ts';
import { applyRestore } from '../src/restore/restore.ts';

/** A new git checkout and a store for its checkpoints, which go when the test ends. `script` runs in it first. */
export async function scratchCheckout(script = '', subfolder = '') {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'farhand-checkout-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [home, top] = [join(root, 'home: mine'), join(root, 'shop')];
  const names = { EMAIL: 'a@example.com', GIT_AUTHOR_NAME: 'A', GIT_COMMITTER_NAME: 'A' };
  const env = { PATH: String(process.env.PATH), HOME: root, GIT_CONFIG_NOSYSTEM: '1', ...names };
  mkdirSync(top);
  const sh = (text: string) => execFileSync('sh', ['-ec', text], { cwd: top, env, stdio: 'pipe' }).toString('latin1');
  sh(`git init -qb main; ${script}`);
  const folder = join(top, subfolder);
  const store = await CheckpointStore.open(home, new Git(folder, env));

  async function apply(makePlan: (restore: RestoreFolder) => Promise<Plan>) {
    const id = randomUUID();
    const restore = new RestoreFolder(store.path, id);
    const plan = await makePlan(restore);
    const record = { ...plan, id, folder, target: {}, at: Date.now() };
    await applyRestore(restore, record);
    return { ...plan, reverse: () => apply((next) => planReversal(restore, record, next)) };
  }
  return { home, folder, env, sh, store, restore: (goal: Goal) => apply((restore) => planGoal(store, goal, restore)) };
}
