import { expect, onTestFinished, test } from 'vitest';
import { addScriptedRunner } from '../support/scripted-runner.ts';
import { startTenant } from '../support/tenant.ts';
import { until } from '../support/wait.ts';

test("a run's message that the runner keeps holding is offered again after a pause, and not in a loop", async () => {
  const tenant = await startTenant();
  const { runner, repo } = await addScriptedRunner(tenant.api);
  onTestFinished(() => {
    runner.cut();
    return tenant.close();
  });
  const { id } = await tenant.api.startSession(repo.id);
  await expect.poll(async () => (await tenant.api.get(`/v1/sessions/${id}`)).body.hold).toBeNull();
  // The runner is in a turn, and no status has said so.
  runner.sessions.get(id).busy = true;
  await tenant.api.tool('start_work', { session: id, objective: 'Fix it' });

  const claims = await until('six claims', async () => {
    const found = (await tenant.api.events(id)).filter(({ data }) => data.state === 'delivering');
    return found.length >= 6 && found.map(({ at }) => Date.parse(at));
  });
  // A slow machine only makes a pause longer.
  const pauses = claims.slice(1, 6).filter((at, index) => at - claims[index] >= 450);
  expect(pauses.length).toBeGreaterThanOrEqual(3);
});
