import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { describeWithBinary } from '../../engines/support/binaries.ts';
import { drive } from '../../engines/support/driver.ts';
import { suiteRig } from '../../engines/support/rig.ts';
import { opencodeScratch } from '../../engines/support/scratch.ts';
import { addAcpAgent } from '../../support/acp.ts';
import { parentOf } from '../../support/wait.ts';
import { report } from '../measure.ts';
import { proportionalMb, WITHOUT_PROC } from './usage.ts';

const SESSIONS = 5;
/** Until V8 has compacted the newest host. */
const SETTLE_MS = 40_000;

describeWithBinary('opencode', 'idle ACP hosts', () => {
  const start = suiteRig({ scratch: opencodeScratch, serverEnv: {} });

  test('beside idle PTY hosts', async ({ skip }) => {
    if (WITHOUT_PROC) return skip(WITHOUT_PROC);
    const { stack } = await start();
    const engines = [(await addAcpAgent(stack)).engine, 'opencode', 'shell'];
    const hosts = engines.map((): number[] => []);
    for (let round = 0; round < SESSIONS; round++) {
      for (const [index, engine] of engines.entries()) {
        const { id, pid } = await stack.api.startSession(stack.repo.id, { engine, prompt: 'echo Done.' });
        await expect.poll(drive(stack.api, id).screen, { timeout: 60_000 }).toMatch(/^Done\.$/m);
        hosts[index].push(parentOf(pid));
      }
    }
    await sleep(SETTLE_MS);
    const [plain, opencode, pty] = hosts.map((pids) => proportionalMb(pids) / SESSIONS);
    const against = (mb: number) => `${mb.toFixed(1)} MB, PTY host ${pty.toFixed(1)} MB`;
    report('an idle ACP host', plain / pty, { atMost: 1 }, against(plain));
    report("an idle ACP host with OpenCode's adapter", opencode / pty, { atMost: 1 }, against(opencode));
  });
});
