import { writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { png } from '../../support/png.ts';
import { STARTUP } from '../support/default-engines.ts';
import { task } from '../support/tasks.ts';
import type { Rig } from './rig.ts';

export function testWork(rig: Rig): void {
  const { facts } = rig;
  const lastBody = () => JSON.stringify(rig.model.requests.at(-1).body);

  it('gets an attached picture to its model', async () => {
    const file = png(24, 16);
    const upload = { id: rig.session.id, query: { name: 'shot.png' }, file };
    const { path } = await rig.api.call('POST /v1/sessions/{id}/attachments', upload);
    if (facts.look) rig.replies({ toolCalls: [facts.look(path)] });
    const text = `Say pictured\n\nAttached file: \`${path}\``;
    const message = await rig.session.send(text);
    if (facts.pictureAnswer) await rig.inbox.answer(await rig.approval('shot.png'), facts.pictureAnswer);
    await rig.turnsAre({ outcome: 'completed', prompt: text, messageId: (await message()).id });
    expect(lastBody().includes(file.toString('base64')), 'The model has the picture').toBe(true);
  });

  it("delivers a picture's bare path once, alone or after a line", async () => {
    const path = rig.path('bare.png');
    writeFileSync(path, png(24, 16));
    for (const text of [`What is wrong here?\n${path}`, ` ${path}`]) await rig.session.deliver(text);
    await rig.turnsAre({ outcome: 'completed' }, { outcome: 'completed' });
  });

  it('offers its slash commands', async () => {
    const query = { word: '/ini' };
    const offered = () => rig.api.call('GET /v1/sessions/{id}/completions', { id: rig.session.id, query });
    await expect
      .poll(async () => (await offered()).items[0])
      .toEqual({ name: 'init', text: expect.stringMatching(/^\/init ?$/), description: expect.stringMatching(/\w/) });
  });

  if (facts.taskTool) {
    it('assigns a task with no approval, and hears its answer once', async () => {
      rig.replies({ toolCalls: [facts.taskTool(...task('Name the colour'))] });
      await rig.converse('assign');
      expect(rig.model.requests.at(-1).toolResults.join()).toContain('Assigned #1');
      const [ask] = await rig.inbox.raised('answer');
      expect(ask.title).toBe('Name the colour');
      await rig.inbox.answer(ask, { text: 'Vermilion' });
      await rig.inbox.becomes(ask, { delivery: { state: 'delivered' } });
      await rig.turnsAre({ outcome: 'completed' }, { outcome: 'completed' });
      expect(lastBody().match(/Vermilion/g)).toHaveLength(1);
    });
  } else {
    it('is offered no task tools', async () => {
      expect(JSON.stringify((await rig.converse('untasked')).body)).not.toContain('assign_task');
    });
  }

  /** Returns a function that reads the run. */
  async function startRun(objective: string, check: string) {
    rig.sh(`echo '${check}' > ../check.sh`);
    const { runId, sessionId } = await rig.api.tool('start_work', { repo: 'app', objective });
    expect(sessionId).toBe(rig.session.id);
    return () => rig.api.call('GET /v1/runs/{id}', { id: runId });
  }

  it('does a run: it hears why the check failed, waits at an approval, and passes', async () => {
    rig.replies('I had a look.', { toolCalls: [facts.write(rig.path('fixed'), 'yes\n')] });
    const run = await startRun('Fix the test', 'test -f fixed || { echo "Nothing is mended"; exit 1; }');
    const ask = await rig.approval('fixed');
    expect(rig.model.requests.at(-1).prompt).toContain('Nothing is mended');
    await expect.poll(run).toMatchObject({ state: 'waiting', steps: 2 });
    await rig.answer(ask, 'allow');
    await expect.poll(run, STARTUP).toMatchObject({ state: 'done', verified: true, steps: 2 });
  });

  it('fails a run whose check passes, and names the error, if the model refuses after a tool call', async () => {
    const refusal = { status: 400, message: 'Refused by the script' };
    rig.model.script = () => {
      rig.model.script = () => refusal;
      return { text: 'Looking.', toolCalls: [facts.shell('touch looked')] };
    };
    const run = await startRun('Look around', 'true');
    await rig.answer(await rig.approval('touch looked'), 'allow');
    await expect.poll(async () => (await run()).state, STARTUP).toMatch(/done|failed/);
    const reason = expect.stringContaining(refusal.message);
    expect(await run()).toMatchObject({ state: 'failed', verified: false, reason });
  });
}
