import { setTimeout as sleep } from 'node:timers/promises';
import { type Choices, type DialogAnswer, Failure, type Hold, requireChoice } from '@farhand/protocol';
import type { Observation } from '../engines/engine.ts';
import { KEYS } from '../engines/keys.ts';
import { READINGS_HOOK } from '../host/contract.ts';
import { elapsed } from '../os/elapsed.ts';
import { STEERING_HOOK } from '../timeline/own-command.ts';
import { describeList, dialogIsGone, offeredBy, TerminalControls } from './controls.ts';
import { eraseDraft, holdsLastMessage } from './drafts.ts';
import { type Session, unlessEnded } from './session.ts';
import { unfinishedIn } from './unfinished.ts';

const CTRL_C = '\x03';
/** An engine begins on a message this soon after it is typed, and a hold that follows a turn or a key lifts as soon. */
const SETTLE_MS = 2000;
const POLL_MS = 50;
/** Past the host's own wait for an agent. */
const CHANGE_DEADLINE_MS = 25_000;

type Wanted = { model?: string; mode?: string };

const NOT_NOW: Record<Hold, string> = {
  starting: 'is still starting. Try again in a moment',
  dialog: 'is waiting for an answer. Give that first',
  draft: 'has a half-typed line in its terminal. Send or clear that first',
  turn: 'is in a turn. Wait for it to end, or interrupt it',
};

/** The session as it is once `isPassing` no longer holds, or after a short wait. */
async function settled(session: Session, isPassing: (seen: Observation) => boolean): Promise<Observation> {
  for (const deadline = performance.now() + SETTLE_MS; ; await sleep(POLL_MS)) {
    const seen = await session.observe();
    if (!seen) throw new Failure('busy', `${session.engine.label} ${NOT_NOW.starting}.`);
    if (!isPassing(seen) || performance.now() > deadline) return seen;
  }
}

/** At an empty prompt the key may open a menu, and at a start-up dialog it may quit. So it is pressed only in a turn. */
export async function interrupt(session: Session, isInTurn: () => Promise<boolean>): Promise<void> {
  if (!session.engine.supports.terminal)
    return void (await session.withInputLock(() => session.request('interrupt', {})));
  const isBusy = (seen: Observation): boolean => {
    const { activity, hold } = session.status(seen);
    return activity === 'working' || session.history().openAsks.size > 0 || (activity === 'unknown' && !hold);
  };
  const isAboutToWork = (seen: Observation): boolean =>
    seen.state.typing || (!isBusy(seen) && elapsed(seen.now, seen.lastMessage?.at ?? 0) < SETTLE_MS);
  return session.withInputLock(async () => {
    const seen = await settled(session, isAboutToWork);
    if (isBusy(seen) || (session.status(seen).activity === 'waiting' && (await isInTurn())))
      await new TerminalControls(session, seen).press(session.engine.supports.interrupt ? KEYS.esc : CTRL_C);
  });
}

/** For an agent with no terminal, whose host asks it for the change. */
function steerByHost(session: Session, choices: Choices, { model, mode }: Wanted): Promise<void> {
  const { name, label } = session.engine;
  const allowed = {
    model: model && requireChoice(choices, name, 'model', model),
    mode: mode && requireChoice(choices, name, 'mode', mode),
  };
  return session.withInputLock(async () => {
    const { hold } = session.status(await settled(session, (seen) => session.status(seen).hold !== null));
    if (hold) throw new Failure('busy', `${label} ${NOT_NOW[hold]}.`);
    const { refused } = await session.request('steer', allowed, CHANGE_DEADLINE_MS);
    if (refused) throw new Failure('conflict', refused);
  });
}

/** Only between turns: on the way to one mode, an engine may pass through looser ones. */
export function steer(session: Session, choices: Choices, wanted: Wanted): Promise<void> {
  if (!session.engine.supports.terminal) return steerByHost(session, choices, wanted);
  const { name, label, changeModel, changeMode } = session.engine;
  const changes = (
    [
      ['model', changeModel],
      ['mode', changeMode],
    ] as const
  ).flatMap(([kind, change]) => {
    const asked = wanted[kind];
    if (asked === undefined) return [];
    if (!change) throw new Failure('unsupported_engine', `Farhand cannot change the ${kind} of ${label}.`);
    return { kind, change, to: requireChoice(choices, name, kind, asked) };
  });
  return session.pressingKeys(async () => {
    for (const { kind, change, to } of changes) {
      const seen = await settled(session, (each) => session.status(each).hold !== null);
      const hold = unfinishedIn(seen).mode ? 'starting' : session.status(seen).hold;
      const isCleared = !hold && (!holdsLastMessage(session, seen) || (await eraseDraft(session, seen)));
      if (!isCleared) throw new Failure('busy', `${label} ${NOT_NOW[hold ?? 'draft']}.`);
      const mode = kind === 'mode' ? to : undefined;
      const controls = new TerminalControls(session, seen, mode);
      await controls.note({ mode });
      const payload = await change(controls, to).finally(() => controls.note({}));
      await session.request('hook', { name: READINGS_HOOK, payload });
    }
  });
}

/** Its messages wait for this. If a person gets in the way, it is tried again. */
export function finishKeys(session: Session): Promise<void> {
  return session.pressingKeys(async () => {
    const seen = await session.observe();
    const { mode, typed } = seen ? unfinishedIn(seen) : {};
    if (!seen || !(mode || typed)) return;
    const controls = new TerminalControls(session, seen, mode);
    if (typed) await controls.press(KEYS.backspace.repeat(typed));
    try {
      const payload = mode && (await session.engine.changeMode?.(controls, mode));
      if (payload) await session.request('hook', { name: READINGS_HOOK, payload });
    } catch (error) {
      if (!(error instanceof Failure) || error.code !== 'conflict') throw error;
      // Its first prompt must not run in a looser mode than the one that was chosen for it.
      if (!seen.hooks.has(STEERING_HOOK))
        return session.stop({ reason: 'stopped', detail: `${session.engine.label} did not enter the mode ${mode}.` });
      await controls.note({});
      throw error;
    }
    await controls.note({});
  });
}

export function answerDialog(
  session: Session,
  choices: Choices,
  dialogId: string,
  answer: DialogAnswer,
): Promise<void> {
  const { name, readDialog } = session.engine;
  return session.pressingKeys(async () => {
    const seen = await session.observe();
    const list = seen && session.history().openAsks.size === 0 && readDialog?.(seen);
    if (!seen || !list || session.chosen?.askId === answer.askId) throw dialogIsGone();
    const [option, twin] = offeredBy(list).filter(({ label }) => label === answer.option);
    if (describeList(list).id !== dialogId || !option) throw dialogIsGone();
    if (twin) throw new Failure('conflict', 'Two options have that name. Choose in the terminal.');
    const { mode, model, index } = option;
    if (mode) requireChoice(choices, name, 'mode', mode);
    if (model) requireChoice(choices, name, 'model', model);
    // An option may be to quit.
    await new TerminalControls(session, seen).choose(list, index).catch(unlessEnded);
    session.chosen = answer;
  });
}
