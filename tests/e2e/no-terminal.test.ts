import { expect, it, onTestFinished } from 'vitest';
import { openWindow } from '../laptop/support/pty.ts';
import { CliProcess } from '../support/cli.ts';
import { addNoTerminalRunner } from '../support/no-terminal-runner.ts';
import { startTenant } from '../support/tenant.ts';

async function setUp() {
  const tenant = await startTenant({ repos: [] });
  onTestFinished(() => tenant.close());
  const added = await addNoTerminalRunner(tenant.api);
  onTestFinished(() => added.runner.cut());
  return { ...added, api: tenant.api, machine: tenant.machine, dir: tenant.dir };
}

it('refuses a terminal, and gives the conversation by that name', async () => {
  const { api, machine, runner, repo, id, dir } = await setUp();
  const refused = { status: 409, body: { error: { code: 'unsupported_engine' } } };
  await expect(api.terminal(id)).rejects.toThrow('409');
  expect(await api.post('/v1/sessions', { repoId: repo.id, ticket: crypto.randomUUID() })).toMatchObject(refused);
  expect(await api.list('GET /v1/sessions')).toHaveLength(1);
  await openWindow(`farhand attach ${id}`, { cwd: dir, env: { ...machine.env } }).shows(/has no terminal.*\[exit 1\]/s);

  expect(await api.tool('read_terminal', { repo: 'scripted' })).toMatchObject({
    text: expect.stringMatching(/^The end of the conversation in .*You: Hello$/s),
    screen: { isConversation: true },
  });
  const { body } = await api.post('/v1/sessions', { repoId: repo.id, model: 'model-299' });
  expect(body.error.message).toMatch(/Choose one of: vendor-5\/model-299-instruct, .* and 280 more,/);

  const diffs = [{ path: 'a.ts', oldText: 'a\nb\n', newText: 'a\nc\n' }];
  const ask = await runner.raise(id, 'Edit a.ts', { tool: { name: 'edit', input: { diffs } }, partial: true });
  const { stdout } = await machine.cli(['inbox', 'show', ask]);
  expect(stdout).toMatch(/@ "a.ts"\n {2}a\n- b\n\+ c\n.*there is no terminal/);
  await machine.cli(['inbox', 'deny', ask]);
  expect(runner.answers).toEqual([{ decision: 'deny' }]);
  const question = await runner.raise(id, 'Which?', { questions: [{ question: 'Which?', options: [] }] }, 'question');
  expect((await machine.cli(['inbox', 'deny', question])).stdout).toMatch(/^Declined: Which\?/);

  runner.cut();
  await expect.poll(async () => (await machine.cli(['read', id])).stderr).toMatch(/copy of the conversation was saved/);
});

it('has each streamed reply once wherever it is read, and keeps one that broke off', async () => {
  const { api, machine, runner, id } = await setUp();
  runner.beginTurn(id, 'First');
  // More than a page of them.
  const words = Array.from({ length: 250 }, (_, index) => `word${index} `);
  const replyId = runner.stream(id, words.slice(0, 2));
  await runner.report(id);
  const logs = new CliProcess(['logs', '-f', id], { env: machine.env });
  onTestFinished(async () => void (await logs.stop()));
  await logs.waitFor(/Agent +word0 word1$/);
  runner.stream(id, words.slice(2), replyId);
  await runner.report(id);
  await logs.waitFor(/word249$/);
  runner.record(id, 'assistant.message', { replyId, text: `${words.join('')}end` });
  await runner.endTurn(id);
  runner.beginTurn(id, 'Second');
  runner.stream(id, ['Half', 'way']);
  await runner.endTurn(id, { error: { kind: 'other', text: 'Cut' } });

  const exported = async (format) => {
    const headers = { authorization: `Bearer ${api.token}` };
    return (await fetch(`${api.url}/v1/sessions/${id}/export?format=${format}`, { headers })).text();
  };
  await logs.waitFor(/word249 end\n.*Agent +Halfway\n-- +The reply broke off.\n.*Cut/s);
  const markdown = await exported('markdown');
  expect(markdown).toMatch(/## Unfinished reply.*\nHalfway\n/s);
  const timeline = (await api.tool('read_timeline', { repo: 'scripted', limit: 6 })).text;
  for (const text of [
    logs.stdout,
    (await machine.cli(['logs', id])).stdout,
    markdown,
    await exported('jsonl'),
    timeline,
  ])
    expect(text.match(/word\d+ /g)).toEqual(words);
  expect((await api.call('GET /v1/search', { query: { q: 'word7' } })).items).toHaveLength(1);

  // Its answer had begun, so its prompt is not sent again.
  const [ask] = await api.list('GET /v1/asks', { query: { state: 'open' } });
  await machine.cli(['inbox', 'retry', ask.id]);
  await expect.poll(() => runner.heard).toEqual(['Continue from where you stopped.']);
});
