import { afterAll, beforeAll, expect, it } from 'vitest';
import { drive } from '../engines/support/driver.ts';
import { expectFailure } from '../support/cli.ts';
import { startStack } from '../support/stack.ts';
import { story } from '../support/story.ts';

const PARROT = ['sh', '-c', 'echo "ready $0"; while read -r line; do echo "heard <$line>"; done', "it's $HOME"];

let stack;
let parrot;
const offered = async () => (await stack.api.list('GET /v1/runners'))[0].engines.find(({ name }) => name === 'parrot');

beforeAll(async () => {
  stack = await startStack();
});
afterAll(() => stack?.close());

story('an engine is added, used and removed', (step) => {
  step('offers an added engine, and tells the server nothing of its command', async () => {
    const added = await stack.cli(['engine', 'add', ' Parrot', '--label', 'A parrot', '--agent', '--', ...PARROT]);
    expect(added).toMatchObject({ code: 0, stdout: expect.stringContaining('Added parrot') });
    await expect.poll(offered).toMatchObject({ label: 'A parrot', installed: true, supports: { timeline: false } });
    expect(JSON.stringify(await stack.sql`select engines from runners`)).not.toContain('heard');

    const { stdout } = await stack.cli(['engine', 'ls']);
    expect(stdout).toMatch(/^parrot +A parrot +agent +yes +terminal$/m);
    expect(stdout).toMatch(/^codex +Codex +agent +no +terminal, timeline, activity, resume, fork, follow, pick up,/m);
  });

  step('delivers a message by writing it, and claims no activity', async () => {
    parrot = drive(stack.api, (await stack.api.startSession(stack.repo.id, { engine: 'parrot' })).id);
    await parrot.deliver('hello');
    await stack.api.tool('send_to_cli', { session: parrot.id, text: '/exit' });
    await expect.poll(parrot.screen).toMatch(/ready it's \$HOME[\s\S]*heard <hello>[\s\S]*heard <Message: \/exit>/);
    await expect.poll(parrot.said).toEqual(['hello', '/exit']);
    expect(await parrot.session()).toMatchObject({ activity: 'unknown', conversationId: null });
  });

  step('keeps a live session through the removal of its engine and a restart of the daemon', async () => {
    const { pid } = await parrot.session();
    await stack.cli(['repo', 'add', stack.repo.path, '--engine', 'parrot']);
    const removed = await stack.cli(['engine', 'remove', 'PARROT']);
    expect(removed).toMatchObject({ code: 0, stderr: expect.stringContaining('still the default engine of demo') });
    await expect.poll(offered).toBeUndefined();
    await stack.killRunner();
    await stack.startRunner();

    await parrot.deliver('still there');
    await expect.poll(parrot.screen).toContain('heard <still there>');
    expect(await parrot.session()).toMatchObject({ pid, state: 'live' });
    const refused = await stack.api.post('/v1/sessions', { repoId: stack.repo.id, engine: 'parrot' });
    expect(refused.body.error.code).toBe('unsupported_engine');
  });
});

it.each([
  [['add', 'codex', '--', 'cat'], /codex is built in/],
  [['add', '../up', '--', 'cat'], /An engine name is/],
  [['add', 'x', '--', 'cat -n'], /no program to run called "cat -n"/],
  [['remove', 'nothing'], /No engine called nothing/],
])('refuses engine %j', async (args, line) => {
  expectFailure(await stack.cli(['engine', ...args]), line);
});
