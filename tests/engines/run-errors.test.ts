import { beforeAll, expect, it, vi } from 'vitest';
import { codexScratch, describeWithBinary, geminiScratch } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

/** Gemini takes tens of seconds to start on a busy machine. */
const STARTUP = { timeout: 120_000 };
vi.setConfig({ testTimeout: 2 * STARTUP.timeout });

for (const [engine, scratch, look] of [
  ['codex', codexScratch, { name: 'exec_command', input: { cmd: 'true' } }],
  ['gemini', geminiScratch, { name: 'list_directory', input: { dir_path: '.' } }],
]) {
  describeWithBinary(engine, `a run through ${engine} whose check already passes`, () => {
    let model;
    let stack;
    const startRig = suiteRig({ scratch, repos: [{ name: 'app', engine, check: 'true' }] });
    beforeAll(async () => {
      ({ model, stack } = await startRig());
    });

    const refusal = { status: 400, message: 'Refused by the script' };
    it.each([
      ['at once', () => refusal],
      ['after a tool call', ({ prompt }) => (prompt.includes('after a tool call') ? { toolCalls: [look] } : refusal)],
    ])('fails, and names the error, when the model refuses %s', async (when, script) => {
      model.script = script;
      const { runId } = await stack.api.tool('start_work', { objective: `Fail ${when}` });
      const run = () => stack.api.call('GET /v1/runs/{id}', { id: runId });
      await expect.poll(async () => (await run()).state, STARTUP).toMatch(/done|failed/);
      expect(await run()).toMatchObject({ state: 'failed', reason: expect.stringContaining(refusal.message) });
    });
  });
}
