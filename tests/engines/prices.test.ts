import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { readPrices } from '../../apps/api/src/features/usage/prices.ts';
import { repliesIn } from '../../apps/api/src/features/usage/record.ts';
import { openTranscript } from '../../apps/runner/src/local/whole-transcript.ts';
import { filesIn } from '../../apps/runner/src/transcripts/files.ts';
import { claudeScratch, codexScratch, describeWithBinary, geminiScratch, startModelServer } from './support/index.ts';

const TRANSCRIPT = /^(rollout-.*|session-.*|[\da-f-]{36})\.jsonl$/;
const UNPRICED = 'Update the price library, or add the model to apps/api/src/features/usage/newest-prices.ts';

/** Runs one turn with no model chosen, and prices the reply from the CLI's transcript. */
async function priceOneTurn([binary, ...args]: string[], makeScratch, script?) {
  const model = await startModelServer(script);
  const scratch = makeScratch(model.url);
  onTestFinished(async () => {
    await model.close();
    scratch.remove();
  });
  const running = promisify(execFile)(binary, args, { cwd: scratch.cwd, env: scratch.env, timeout: 100_000 });
  running.child.stdin.end();
  const { stdout } = await running;

  const [file] = await filesIn(scratch.configDir, TRANSCRIPT, { recursive: true });
  const events = [];
  for await (const batch of (await openTranscript(file)).batches) events.push(...batch);
  const [reply] = repliesIn(events);
  return { stdout, reply, costs: Object.values((await readPrices(undefined)).costsOf(reply)) };
}

describeWithBinary('claude', "Claude Code's default model", () => {
  it.each(['standard', 'fast'])('costs what Claude Code says that it does, at %s speed', async (speed) => {
    const cache_creation = { ephemeral_5m_input_tokens: 300, ephemeral_1h_input_tokens: 700 };
    const usage = { speed, cache_creation_input_tokens: 1000, cache_creation };
    const { stdout, reply, costs } = await priceOneTurn(
      ['claude', '--print', 'hello', '--output-format=json'],
      (modelUrl) => claudeScratch({ modelUrl }),
      ({ body }) => ({ text: 'Done.', billed: { model: body.model, usage } }),
    );
    expect(costs, `${reply.model}: ${UNPRICED}`).not.toContain(null);
    expect(costs.reduce((sum, cost) => sum + cost) / 1e6).toBeCloseTo(JSON.parse(stdout).total_cost_usd, 9);
  });
});

describeWithBinary('codex', "Codex's default model", () => {
  it('has a price', async () => {
    const { reply, costs } = await priceOneTurn(['codex', 'exec', '--skip-git-repo-check', 'hello'], (modelUrl) =>
      codexScratch({ modelUrl, defaultModel: true }),
    );
    expect(costs, `${reply.model}: ${UNPRICED}`).not.toContain(null);
  });
});

describeWithBinary('gemini', "Gemini CLI's default model", () => {
  it('has a price', { timeout: 120_000 }, async () => {
    const { reply, costs } = await priceOneTurn(['gemini', '--prompt', 'hello'], (modelUrl) =>
      geminiScratch({ modelUrl, settings: { model: {} } }),
    );
    expect(costs, `${reply.model}: ${UNPRICED}`).not.toContain(null);
  });
});
