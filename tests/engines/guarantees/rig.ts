import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { installBuild } from '../../faults/support/install.ts';
import { startStack } from '../../support/stack.ts';
import { DEFAULT_ENGINES, STARTUP, said } from '../support/default-engines.ts';
import { drive } from '../support/driver.ts';
import { inboxOf } from '../support/inbox.ts';
import { heldReply, startModelServer } from '../support/index.ts';
import { ENGINE_BIN_DIR } from '../support/scratch.ts';
import { expectSameTurnsFromTheTop } from './read-again.ts';
import { rowOf } from './row.ts';

const TURN = { timeout: 60_000 };
const PERMISSION = { kind: 'permission', allow: { decision: 'allow' }, deny: { decision: 'deny' } };

export type Rig = ReturnType<typeof engineRig>;

/** So that nothing which the suite sees can be another agent's work. */
function installOnly(binary: string, { home, env }): void {
  const bin = join(home, 'bin');
  mkdirSync(bin);
  symlinkSync(join(ENGINE_BIN_DIR, binary), join(bin, binary));
  env.PATH = env.PATH.replace(ENGINE_BIN_DIR, bin);
}

/**
 * One engine, and one session of it that the enclosing suite's tests share in any order, since a launch takes seconds.
 * Each test finds it idle, in its default model and mode, and leaves it so. One that fails has it replaced.
 */
export function engineRig(engine: keyof typeof DEFAULT_ENGINES) {
  const facts = { approval: PERMISSION, ...DEFAULT_ENGINES[engine] };
  let [firstEvent, firstTurn] = [0, 0];
  const rig = {
    engine,
    facts,
    row: rowOf(engine),
    model: undefined,
    scratch: undefined,
    stack: undefined,
    api: undefined,
    repo: undefined,
    session: undefined,
    inbox: undefined,
    /** Makes this the shared session. */
    use(id: string) {
      rig.session = drive(rig.api, id);
      rig.inbox = inboxOf(rig.api, id);
      [firstEvent, firstTurn] = [0, 0];
    },
    ready: (session = rig.session) =>
      expect.poll(session.session, STARTUP).toMatchObject({ activity: 'idle', hold: null }),
    /** These two give only what came of the running test. */
    events: async () => (await rig.api.events(rig.session.id)).slice(firstEvent),
    turns: async () => (await rig.session.turns()).slice(firstTurn),
    dataOf: async (type: string) => (await rig.events()).filter((event) => event.type === type).map(({ data }) => data),
    turnsAre: (...turns: object[]) => expect.poll(rig.turns, TURN).toMatchObject(turns),
    /** The requests that began a turn with `Say WORD`. */
    asked: (word: string) => rig.model.requests.filter((request) => said(request) === word),
    /** The model gives these replies, and then says what it is told to. */
    replies(...first) {
      rig.model.script = (request) => {
        const next = first.shift() ?? said;
        return typeof next === 'function' ? next(request) : next;
      };
    },
    /** One whole turn, and the request that began it. */
    async converse(word: string, session = rig.session) {
      await session.deliver(`Say ${word}`);
      const turn = { prompt: `Say ${word}`, outcome: 'completed' };
      await expect.poll(async () => (await session.turns()).at(-1), TURN).toMatchObject(turn);
      return rig.asked(word)[0];
    },
    /** Begins a turn in which the model waits, and returns the means to give its reply. */
    async beginHeld(word: string, ...later) {
      const { reply, release } = heldReply();
      rig.replies(reply, ...later);
      await rig.session.deliver(`Say ${word}`);
      await expect.poll(() => rig.asked(word)).toHaveLength(1);
      return release;
    },
    /** Waits for the one open approval, which must name `subject`. */
    async approval(subject: string) {
      await expect.poll(async () => JSON.stringify(await rig.inbox.open(facts.approval.kind))).toContain(subject);
      return (await rig.inbox.raised(facts.approval.kind))[0];
    },
    async answer(ask, how: 'allow' | 'deny') {
      const { status, body } = await rig.inbox.answer(ask, facts.approval[how]);
      expect(status, JSON.stringify(body)).toBe(200);
    },
    path: (name: string) => join(rig.scratch.cwd, name),
    sh: (script: string) =>
      execFileSync('sh', ['-ec', script], { cwd: rig.scratch.cwd, env: rig.scratch.env }).toString().trim(),
    /** Replaces every installed file of Farhand, and returns its executable. */
    install: () => installBuild(join(rig.scratch.home, 'farhand-install')),
  };

  beforeAll(async () => {
    rig.model = await startModelServer(said);
    rig.scratch = facts.scratch({ modelUrl: rig.model.url });
    installOnly(facts.binary, rig.scratch);
    rig.sh('git init -q; git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m Start');
    rig.stack = await startStack({ runnerEnv: rig.scratch.env, runnerBin: rig.install(), repos: [] });
    rig.api = rig.stack.api;
    if (facts.acp)
      expect(await rig.stack.cli(['engine', 'add', engine, '--acp', '--', ...facts.acp])).toMatchObject({ code: 0 });
    const settings = { engine, modes: facts.looserMode, check: 'sh ../check.sh' };
    rig.repo = await rig.stack.addRepo({ name: 'app', path: rig.scratch.cwd, ...settings });
  });

  beforeEach(async () => {
    rig.replies();
    if (!rig.session) rig.use((await rig.api.startSession(rig.repo.id)).id);
    await rig.ready();
    [firstEvent, firstTurn] = [(await rig.api.events(rig.session.id)).length, (await rig.session.turns()).length];
  }, 2 * STARTUP.timeout);

  afterEach(async ({ task }) => {
    const { session, stack } = rig;
    if (task.result?.state !== 'fail') return expectSameTurnsFromTheTop(stack, session.id, (await rig.turns()).length);
    rig.session = undefined;
    if (stack.server.child.signalCode) await stack.startServer();
    await stack.killRunner();
    await stack.startRunner();
    const events = (await rig.api.events(session.id)).slice(firstEvent);
    console.error(events.map(({ type, data }) => `${type} ${JSON.stringify(data).slice(0, 400)}`).join('\n'));
    console.error(await session.screen());
    await rig.api.stopSessions();
  });

  afterAll(async () => {
    await rig.stack?.close();
    await rig.model?.close();
    rig.scratch?.remove();
  });
  return rig;
}
