import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { takeCheckpoint } from '../../apps/runner/src/checkpoints/log.ts';
import { CheckpointStore } from '../../apps/runner/src/checkpoints/store.ts';
import { scratchCheckout } from '../../apps/runner/test/checkout.ts';
import { interleaved, median, report } from './measure.ts';

const FILES = 50_000;
const EDITS_IN_ROUND = 9;

test('a checkpoint after a small edit', async () => {
  const { folder, home, env, sh, store } = await scratchCheckout();
  const pathOf = (n: number) => join(folder, `package${n % 50}`, `folder${n % 2500}`, `file${n}.ts`);
  for (let n = 0; n < FILES; n++) {
    mkdirSync(join(pathOf(n), '..'), { recursive: true });
    writeFileSync(pathOf(n), `export const value${n} = ${n};\n`.repeat(20));
  }
  // Git reads again each file that is as new as its index.
  await sleep(1100);
  sh('git add -A; git -c gc.auto=0 commit -qm Start; git gc -q');
  const seen = new Set([(await takeCheckpoint(store)).id]);

  let edits = 0;
  const afterEdits = (work: () => unknown) => async () => {
    const times = [];
    for (let n = 0; n < EDITS_IN_ROUND; n++) {
      appendFileSync(pathOf(edits++ % 5), `// ${edits}\n`);
      const start = performance.now();
      await work();
      times.push(performance.now() - start);
    }
    return median(times);
  };
  const { checkpoint, status } = await interleaved({
    checkpoint: afterEdits(async () =>
      seen.add((await takeCheckpoint(await CheckpointStore.open(home, store.ownGit))).id),
    ),
    status: afterEdits(() => execFileSync('git', ['status'], { cwd: folder, env })),
  });
  expect(seen.size).toBe(1 + edits / 2);
  const detail = `${checkpoint.toFixed(0)} ms against ${status.toFixed(0)} ms`;
  report('a checkpoint of 50,000 files, against git status', checkpoint / status, { atMost: 3 }, detail);
});
