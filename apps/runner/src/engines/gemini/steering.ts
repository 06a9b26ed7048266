import type { Readings } from '@farhand/protocol';
import { boxText } from '../../host/drivers/pty/input-box.ts';
import type { Controls } from '../engine.ts';
import { cycleToMode, needsNewSession, pressForMode } from '../steering.ts';
import { BOX, ENTER_PAUSE_MS, readMode, readModel } from './screen.ts';

export const MODELS: string[] =
  `auto gemini-3.1-pro-preview gemini-3.8-flash gemini-3.5-flash-lite gemini-3-flash-preview
  gemini-2.5-pro gemma-4-31b-it gemma-4-26b-a4b-it`.split(/\s+/);

const CTRL_Y = '\x19';

export async function changeModel(controls: Controls, model: string): Promise<Readings> {
  // It saves the model only if it is given `--persist`.
  await controls.enter(`/model set ${model}`, ({ state }) => boxText(BOX, state.rows)?.slice(2), ENTER_PAUSE_MS);
  const confirmed = (line: string): boolean => line.trimEnd().endsWith(`Model set to ${model}`);
  await controls.until('confirm the model', (seen) => {
    const said = seen.state.rows.findLast(({ text }) => text.includes('Model set to '));
    return readModel(seen) === model || (readModel(seen) === undefined && confirmed(said?.text ?? ''));
  });
  return { model };
}

/** Shift-Tab passes over `yolo`, which has a key of its own. */
export async function changeMode(controls: Controls, mode: string): Promise<Readings> {
  const current = await controls.until('show its mode', readMode);
  const shown = (current === 'yolo') === (mode === 'yolo') ? current : await pressForMode(controls, CTRL_Y, readMode);
  if (mode !== 'yolo') await cycleToMode(controls, readMode, { wanted: mode, askFirst: 'default' });
  else if (shown !== mode) throw needsNewSession(`This session cannot change to the mode ${mode}`);
  return { mode };
}
