import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished, test } from 'vitest';
import { addAcpAgent } from '../../support/acp.ts';
import { startStack } from '../../support/stack.ts';
import { parentOf } from '../../support/wait.ts';
import { report } from '../measure.ts';
import { proportionalMb, WITHOUT_PROC } from './usage.ts';

const SESSIONS = 10;
/** Until V8 has compacted the newest host. */
const SETTLE_MS = 30_000;

test('an idle ACP host beside an idle PTY host', async ({ skip }) => {
  if (WITHOUT_PROC) return skip(WITHOUT_PROC);
  const stack = await startStack();
  onTestFinished(() => stack.close());
  const agent = await addAcpAgent(stack);
  const [acp, pty]: number[][] = [[], []];
  while (acp.length < SESSIONS) {
    const session = await agent.start();
    await session.run({ sayLong: 2000 });
    await session.lastTurn();
    acp.push(parentOf((await session.session()).pid));
    pty.push(parentOf((await stack.api.startSession(stack.repo.id, { prompt: 'seq 400' })).pid));
  }
  await sleep(SETTLE_MS);
  const [acpMb, ptyMb] = [acp, pty].map((hosts) => proportionalMb(hosts) / SESSIONS);
  const detail = `ACP ${acpMb.toFixed(1)} MB, PTY ${ptyMb.toFixed(1)} MB`;
  report('an idle ACP host, against a PTY host', acpMb / ptyMb, { atMost: 1 }, detail);
});
