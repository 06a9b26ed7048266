import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { story } from '../support/story.ts';
import { STARTUP } from './support/default-engines.ts';
import { claudeScratch, describeWithBinary, heldReply } from './support/index.ts';
import { steeringRig } from './support/steering-rig.ts';

const run = (command) => ({ name: 'Bash', input: { command } });

describeWithBinary('claude', 'The checkpoints of Claude Code', () => {
  const rig = steeringRig({
    scratch: claudeScratch,
    repos: [{ name: 'app', engine: 'claude', mode: 'acceptEdits' }],
    serverEnv: {},
  });
  const sh = (script: string) =>
    execFileSync('sh', ['-ec', script], { cwd: rig.scratch.cwd, env: rig.scratch.env }).toString().trim();
  const post = (action: string, body: object) =>
    rig.stack.api.post(`/v1/sessions/${rig.session.id}/${action}`, { id: randomUUID(), ...body });
  const undo = (...flags: string[]) => rig.stack.machine.cli(['undo', 'app', ...flags]);

  async function ended(word: string) {
    await rig.completes(`Say ${word}`);
    await expect.poll(async () => (await rig.session.turns()).at(-1).changes).not.toBeNull();
    return (await rig.session.turns()).at(-1);
  }

  async function turn(word: string, command: string) {
    rig.replies({ toolCalls: [run(command)] });
    await rig.session.deliver(`Say ${word}`);
    return ended(word);
  }

  story(
    "each turn's changes are its own, and can be undone",
    (step) => {
      let first;
      step('outside git a turn says that it has no checkpoints', async () => {
        sh('rm -rf .git; seq 3 > seed');
        await rig.start();
        await rig.ready();
        const { changes } = await turn('plain', 'cp seed plain');
        expect(changes).toMatchObject({ totals: null, missing: expect.stringContaining('not a git checkout') });
        expect(sh('cat plain')).toBe('1\n2\n3');
        sh('git init -q; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm Start');
      });

      step("a turn's changes are its own", async () => {
        sh('echo before > mine');
        first = await turn('one', 'cp seed one');
        sh('echo between > mine');
        expect(first.changes.files).toMatchObject([{ path: 'one' }]);
      });

      step('nothing is undone while the agent works', async () => {
        const { reply, release } = heldReply();
        rig.replies(reply);
        await rig.session.deliver('Say held');
        expect((await post('restore', { beforeTurn: first.id })).body.error.message).toContain('is working in');
        release('held');
        await ended('held');
      });

      step("all since a turn is undone, naming a person's work first, and comes back", async () => {
        expect((await undo('--since', '2')).stderr).toContain('mine changed since. Add --yes');
        const { body } = await post('restore', { beforeTurn: first.id });
        expect(sh('git status --short; cat mine')).toBe('?? mine\nbefore');
        await post('restore', { checkpoint: body.undo });
        expect(sh('cat mine one')).toBe('between\n1\n2\n3');
      });

      step('a turn that is typed at the keyboard has its checkpoints, with the server away', async () => {
        const { reply, release } = heldReply();
        rig.replies(reply);
        sh('echo typing > mine');
        await rig.session.press('Say typed', () => rig.session.reaches({ hold: 'draft' }));
        await rig.session.press('\r', () => rig.session.reaches({ activity: 'working' }));
        await rig.stack.killServer();
        const checkpoints = () => sh(`cat '${rig.stack.machine.home}'/runner/checkpoints/*/checkpoints/*`);
        release({ toolCalls: [run('cp seed offline')] });
        await expect.poll(checkpoints, STARTUP).toContain('offline');
        sh('echo afterwards > mine');
        await rig.stack.startServer();
        await rig.stack.machine.waitUntil('online');
        expect((await ended('typed')).changes.files).toMatchObject([{ path: 'offline' }]);
      });
    },
    STARTUP.timeout,
  );
});
