import type { Readings } from '@farhand/protocol';
import { readBox } from '../../host/drivers/pty/input-box.ts';
import type { Controls, Observation, ScreenList } from '../engine.ts';
import { KEYS } from '../keys.ts';
import { needsNewSession, pick } from '../steering.ts';
import { readDialog } from './dialog.ts';
import { codexDraft } from './draft.ts';
import { PLAN_MODE } from './launch.ts';
import { BOX } from './status.ts';

export const MODELS: string[] = `gpt-6.3-astra gpt-6.2-sol gpt-6.2-astra gpt-6.1-terra gpt-6.1-sol gpt-6-astra gpt-6-sol
  gpt-6-luna gpt-5.6-sol gpt-5.6-terra gpt-5.6-luna gpt-5.5`.split(/\s+/);

const PRESS_AGAIN_MS = 2000;
const MAX_PRESSES = 15;

const FULL_ACCESS_WARNING = /› 1\. Yes, continue anyway/;

const linesOf = ({ state }: Observation): string[] => state.rows.map(({ text }) => text);
const isAtBox = ({ state }: Observation): boolean => readBox(BOX, state.rows) === 'empty';

function isPlanning(seen: Observation): boolean {
  const lines = linesOf(seen);
  return lines.slice(lines.findLastIndex((line) => line.startsWith('───'))).some((line) => /\bPlan mode\b/.test(line));
}

async function openList(controls: Controls, command: string): Promise<void> {
  await controls.enter(command, (seen) => codexDraft.read(seen)?.text);
}

function titled(start: string): (seen: Observation) => ScreenList | undefined {
  return (seen) => {
    const list = readDialog(seen);
    return list?.title.startsWith(start) ? list : undefined;
  };
}

const readPermissions = titled('Update Model Permissions');

/** Opens the list of permissions only to read which one it marks as current. */
async function currentMode(controls: Controls): Promise<string | undefined> {
  await openList(controls, '/permissions');
  const list = await controls.until('open its list', readPermissions);
  await controls.choose(list, 'cancel');
  return list.options.find(({ label }) => label.includes('(current)'))?.mode;
}

export async function changeModel(controls: Controls, model: string): Promise<Readings> {
  await openList(controls, '/model');
  if (!(await pick(controls, titled('Select Model'), (option) => option.model === model.toLowerCase())))
    throw needsNewSession(`Codex changes the model of one session only from its own list, which lacks ${model}`);
  const levels = await controls.until('offer the model for this session only', (seen) => {
    const list = titled('Select Reasoning Level')(seen);
    return list?.confirm ? list : undefined;
  });
  await controls.choose(levels, levels.cursor);
  const confirmed = `Model changed to ${model.toLowerCase()} `;
  await controls.until(
    'confirm the model',
    (seen) =>
      isAtBox(seen) &&
      linesOf(seen)
        .findLast((line) => line.includes('Model changed to '))
        ?.includes(confirmed),
  );
  return { model: model.toLowerCase() };
}

/** Codex drops the key while it is still loading, and shows no sign of when that is over. */
async function setPlanning(controls: Controls, wanted: boolean): Promise<void> {
  const isSet = (seen: Observation): boolean => isPlanning(seen) === wanted;
  for (let presses = 0; presses < MAX_PRESSES && !isSet(await controls.look()); presses++) {
    await controls.press(KEYS.shiftTab);
    const due = performance.now() + PRESS_AGAIN_MS;
    // After a second press it waits the whole time, since the first may only have been slow, and the two then cancel out.
    await controls.until('change its mode', (seen) => (presses === 0 && isSet(seen)) || performance.now() > due);
  }
  await controls.until('change its mode', (seen) => isAtBox(seen) && isSet(seen));
}

/** Codex plans with its permissions as they were, and the other modes are permissions. */
export async function changeMode(controls: Controls, mode: string): Promise<Readings> {
  if (mode === PLAN_MODE) {
    await setPlanning(controls, true);
    return { mode };
  }
  await openList(controls, '/permissions');
  if (!(await pick(controls, readPermissions, (option) => option.mode === mode)))
    throw needsNewSession(`Codex does not offer this session the mode ${mode}`);
  const isWarning = (seen: Observation): boolean => linesOf(seen).some((line) => FULL_ACCESS_WARNING.test(line));
  const next = await controls.until('take the mode', (seen) => (isWarning(seen) || isAtBox(seen)) && seen);
  if (isWarning(next)) await controls.press(KEYS.enter);
  await controls.until('take the mode', isAtBox);
  // All that it says is that the change was requested.
  if ((await currentMode(controls)) !== mode)
    throw needsNewSession(`Codex did not change this session to the mode ${mode}`);
  await controls.until('close its list', isAtBox);
  await setPlanning(controls, false);
  return { mode };
}
