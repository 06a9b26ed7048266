import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Choices,
  Failure,
  type Handlers,
  maskSecrets,
  type ROOT_METHODS,
  type RunnerMethods,
  requireChoice,
} from '@farhand/protocol';
import { enginesOf } from '../engines/lookup.ts';
import { fileHandlers } from '../files/handlers.ts';
import { currentBranch } from '../git/checkout.ts';
import type { StopCause } from '../host/contract.ts';
import { elapsed } from '../os/elapsed.ts';
import { portsOf } from '../ports/workspace-ports.ts';
import { pullRequestHandlers } from '../pull-requests/handlers.ts';
import type { ChangeCounter } from '../reporting/change-counter.ts';
import type { Reporter } from '../reporting/reporter.ts';
import type { Watches } from '../reporting/watches.ts';
import type { Checkpointer } from '../review/checkpointer.ts';
import { reviewHandlers } from '../review/handlers.ts';
import { restoreNote } from '../review/restore-note.ts';
import { launchFailure } from '../sessions/launch.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import { type Session, unlessEnded } from '../sessions/session.ts';
import { answerDialog, interrupt, steer } from '../sessions/steer.ts';
import { workUnderWay } from '../sessions/work-under-way.ts';
import { choicesIn } from '../workspaces/choices.ts';
import { listConversations } from '../workspaces/conversations.ts';
import { requireRepo } from '../workspaces/repos.ts';
import { attachmentHandlers } from './attachments.ts';
import type { ChatModels } from './chat-models.ts';
import { completionHandlers } from './completions.ts';
import { worktreeHandlers } from './worktrees.ts';

const LAUNCH_POLL_MS = 15;
/** Past a host's own limits for starting and for judging a launch. */
const LAUNCH_DEADLINE_MS = 44_000;

/** A setup command that is done by then makes no difference to whoever waits for the launch. */
const SETUP_WAIT_MS = 3000;

/** Waits until the engine has launched or failed, or a setup command has run for `setupWaitMs`. */
async function waitForLaunch(session: Session, setupWaitMs: number): Promise<void> {
  const deadline = performance.now() + LAUNCH_DEADLINE_MS;
  for (let history = session.history(); !history.launched && !history.exit; history = session.history()) {
    if (history.setup && elapsed(Date.now(), history.setup.at) >= setupWaitMs) return;
    if (performance.now() > deadline) throw new Failure('unavailable', 'The session is still starting. Try again.');
    await sleep(LAUNCH_POLL_MS);
  }
}

interface Parts {
  watches: Watches;
  models: ChatModels;
  checkpointer: Checkpointer;
  counter: ChangeCounter;
  roots: Handlers<typeof ROOT_METHODS>;
}

/** What the server may ask. `reporterOf` waits for the greeting, which says where each session's events stand. */
export function runnerHandlers(
  registry: SessionRegistry,
  { watches, models, checkpointer, counter, roots }: Parts,
  reporterOf: (session: Session) => Promise<Reporter>,
): Handlers<RunnerMethods> {
  async function sync(session: Session): Promise<void> {
    await (await reporterOf(session)).sync();
  }

  async function end(session: Session, cause: StopCause): Promise<void> {
    // An agent with no terminal may take long to answer, and can be stopped meanwhile.
    if (session.engine.supports.terminal || !session.history().engine) await waitForLaunch(session, 0);
    await session.stop(cause);
    await sync(session);
  }

  const { home } = registry.machine;
  const allowedIn = (repoPath: string): Choices => choicesIn(requireRepo(home, repoPath), enginesOf(home));

  /** The server hears what the keys did before it hears the answer, even if they did only part of it. */
  async function pressKeys(
    sessionId: string,
    work: (session: Session) => Promise<void>,
  ): Promise<Record<string, never>> {
    const session = registry.require(sessionId);
    await work(session).finally(async () => (await reporterOf(session)).syncStatus());
    return {};
  }

  return {
    ...pullRequestHandlers(registry),
    ...reviewHandlers(registry, (folder) => counter.countIn(folder)),
    ...attachmentHandlers(registry),
    ...completionHandlers(registry),
    ...fileHandlers(registry),
    ...worktreeHandlers(registry),
    ...roots,
    'ports.list': async (folder) => ({ items: await portsOf(registry).list(folder) }),
    async 'session.launch'(params) {
      const session = await registry.launch(params);
      await Promise.all([waitForLaunch(session, SETUP_WAIT_MS), checkpointer.takeFirst(session)]);
      const { launched, exit } = session.history();
      await sync(session);
      const opened = registry.takeNewWorktree(params.sessionId);
      if (!exit || launched) return { notes: opened?.notes, branch: currentBranch(session.record.gitDir) };
      if (opened && exit.reason === 'launch_failed')
        await registry.worktreeLock.run(params.repoPath, () => registry.abandon(opened));
      throw launchFailure(session.engine, exit);
    },

    async 'session.probe'({ sessionId }) {
      const session = registry.find(sessionId);
      if (!session) return { alive: registry.opening(sessionId) !== undefined };
      await session.observe().catch(unlessEnded);
      if (!session.history().exit) return { alive: true };
      // Send the event that says how it ended before answering that it has ended.
      await sync(session);
      return { alive: false };
    },

    'session.screen': async ({ sessionId, waitMs }) => registry.require(sessionId).screen(waitMs),

    'session.interrupt': ({ sessionId }) =>
      pressKeys(sessionId, (session) => interrupt(session, async () => (await reporterOf(session)).isInTurn())),

    'session.steer': ({ sessionId, repoPath, ...wanted }) =>
      pressKeys(sessionId, (session) => steer(session, allowedIn(repoPath), wanted)),

    'dialog.answer': ({ sessionId, repoPath, dialogId, ...answer }) =>
      pressKeys(sessionId, (session) => answerDialog(session, allowedIn(repoPath), dialogId, answer)),

    async 'session.stop'({ sessionId }) {
      await Promise.allSettled([registry.opening(sessionId)]);
      const session = registry.find(sessionId);
      if (session) await end(session, { reason: 'stopped' });
      return {};
    },

    async 'session.work'({ sessionId }) {
      const session = registry.find(sessionId);
      return { work: session ? await workUnderWay(session) : null };
    },

    async 'session.reap'({ sessionId, idleSeconds }) {
      const session = registry.require(sessionId);
      const declined = await session.reasonToKeep(idleSeconds).catch(unlessEnded);
      if (!declined) await end(session, { reason: 'idle', idleSeconds });
      return { declined: declined ?? null };
    },

    async 'message.deliver'(params) {
      const session = registry.require(params.sessionId);
      const reporter = await reporterOf(session);
      const hold = await session.deliver(params, async () => {
        const store = await checkpointer.takeBeforeMessage(session);
        await reporter.requireSameConversation(params.queuedAt);
        return store && restoreNote(registry, session, store);
      });
      // The hold may lift before a report of it is due, and the server would wait for one that never came.
      if (hold) reporter.repeatStatus();
      return { hold };
    },

    async 'draft.clear'({ sessionId }) {
      const session = registry.require(sessionId);
      const text = await session.clearDraft();
      await sync(session);
      return { text };
    },

    async 'ask.answer'({ sessionId, repoPath, askId: id, answer, answeredBy }) {
      const session = registry.require(sessionId);
      if ('mode' in answer && answer.mode) requireChoice(allowedIn(repoPath), session.engine.name, 'mode', answer.mode);
      const outcome = await session.request('answer', { id, answer, answeredBy }).catch(unlessEnded);
      await sync(session);
      if (outcome?.refused) throw new Failure('invalid_request', maskSecrets(outcome.refused));
      return { taken: outcome?.taken ?? false };
    },

    'conversations.list': async ({ repoPath }) => ({
      items: (await listConversations(registry.machine, repoPath, registry.endedAt)).map(
        ({ file: _, cwd: __, ...listed }) => listed,
      ),
    }),

    'watch.start': (params) => watches.start(params).then(() => ({})),

    async 'watch.stop'({ sessionId }) {
      watches.stop(sessionId);
      return {};
    },

    'check.run': async (params) => registry.checks.run(registry.require(params.sessionId), params),

    async 'check.stop'({ sessionId }) {
      registry.checks.stop(sessionId);
      return {};
    },

    'model.step': (params) => models.step(params),

    async 'model.stop'({ modelId }) {
      models.stop(modelId);
      return {};
    },

    'message.check': async ({ sessionId, messageId }) => ({
      taken: (await registry.find(sessionId)?.hasTaken(messageId)) ?? false,
    }),
  };
}
