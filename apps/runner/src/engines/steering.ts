// The steps from which each engine makes its changes of model and mode.
import { Failure } from '@farhand/protocol';
import type { Controls, Observation, ScreenList, ScreenOption } from './engine.ts';
import { KEYS } from './keys.ts';

/** More than any engine has options in a list, or modes in its cycle. */
const MAX_STEPS = 40;

type Reader<Value> = (seen: Observation) => Value | undefined;

/** Waits for a list, which may scroll, and chooses the option that is wanted. If there is none, it closes the list. */
export async function pick(
  controls: Controls,
  readList: Reader<ScreenList>,
  isWanted: (option: ScreenOption) => boolean,
): Promise<ScreenOption | undefined> {
  let list = await controls.until('open its list', readList);
  const passed = new Set<string>();
  for (let at = list.options[list.cursor]; at && !passed.has(at.label); at = list.options[list.cursor]) {
    if (isWanted(at)) {
      await controls.choose(list, list.cursor);
      return at;
    }
    passed.add(at.label);
    await controls.press(KEYS.down);
    list = await controls.until('move in its list', (seen) => {
      const shown = readList(seen);
      return shown?.options[shown.cursor]?.label !== at.label && shown;
    });
  }
  await controls.choose(list, 'cancel');
  return undefined;
}

/** Presses keys, and gives the mode that they led to. */
export async function pressForMode(controls: Controls, keys: string, readMode: Reader<string>): Promise<string> {
  const from = await controls.until('show its mode', readMode);
  await controls.press(keys);
  return controls.until('change its mode', (seen) => readMode(seen) !== from && readMode(seen));
}

/**
 * Presses Shift-Tab until the mode shows. If that is not in the cycle, it goes back to where it began, or else to
 * `askFirst`, so that it never stops in a looser mode that nobody chose.
 */
export async function cycleToMode(
  controls: Controls,
  readMode: Reader<string>,
  { wanted, askFirst }: { wanted: string; askFirst: string },
): Promise<void> {
  const passed = [await controls.until('show its mode', readMode)];
  const next = async (): Promise<number> => passed.push(await pressForMode(controls, KEYS.shiftTab, readMode));
  while (passed.at(-1) !== wanted && new Set(passed).size === passed.length) await next();
  if (passed.at(-1) === wanted) return;
  while (passed.at(-1) !== passed[0] && passed.at(-1) !== askFirst && passed.length < MAX_STEPS) await next();
  throw needsNewSession(`This session cannot change to the mode ${wanted}`);
}

export function needsNewSession(cause: string): Failure {
  return new Failure('conflict', `${cause}. Start a new session with it.`);
}
