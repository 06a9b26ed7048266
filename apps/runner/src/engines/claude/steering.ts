import type { Readings } from '@farhand/protocol';
import { asObject, asString } from '../../transcripts/json.ts';
import type { Controls, Observation, ScreenList } from '../engine.ts';
import { cycleToMode, needsNewSession, pick } from '../steering.ts';
import { readDialog } from './dialog.ts';
import { claudeInputBox, readInputBox } from './input-box.ts';
import { ASK_FIRST_MODE, EDIT_MODE } from './modes.ts';
import { STATUS_LINE_HOOK } from './status-line.ts';

export const MODELS: string[] = ['default', 'opus', 'fable', 'sonnet', 'haiku'];

const MODE_BY_WORDS = new Map([
  ['manual mode', ASK_FIRST_MODE],
  ['plan mode', 'plan'],
  ['accept edits', EDIT_MODE],
  ['auto mode', 'auto'],
  ["don't ask", 'dontAsk'],
  ['bypass permissions', 'bypassPermissions'],
]);
const SHOWN_MODE = /^\s*(?:⏸|⏵⏵) (.+?) on\b/;
const MODEL_SET = /⎿\s+(?:Set model to|Kept model as) (.+?)(?: \(default\)| for this session| with |$)/;

/** The footer is what lies below the input box's last rule. */
function readMode({ state: { rows } }: Observation): string | undefined {
  if (readInputBox(rows) === 'absent') return undefined;
  const footer = rows.slice(rows.findLastIndex(({ text }) => text.startsWith('───')));
  return footer.map(({ text }) => MODE_BY_WORDS.get(SHOWN_MODE.exec(text)?.[1] ?? '')).findLast(Boolean);
}

export function readScreen(seen: Observation): Readings {
  return { mode: readMode(seen) };
}

export async function changeMode(controls: Controls, mode: string): Promise<Readings> {
  await cycleToMode(controls, readMode, { wanted: mode, askFirst: ASK_FIRST_MODE });
  return { mode };
}

/** What the last `/model` on the screen says of its outcome. */
function readModelSet({ state: { rows } }: Observation): string | undefined {
  const command = rows.findLastIndex(({ text }) => /^❯ \/model\b/.test(text));
  return MODEL_SET.exec(rows[command + 1]?.text.trimEnd() ?? '')?.[1];
}

function readWarning(seen: Observation): ScreenList | undefined {
  const list = readDialog(seen);
  return list?.title === 'Switch model?' ? list : undefined;
}

export async function changeModel(controls: Controls, model: string): Promise<Readings> {
  await controls.enter('/model', (seen) => claudeInputBox.read(seen)?.text);
  // `/model NAME` would take any name, and would save it as the default.
  if (!(await pick(controls, readDialog, (option) => option.model === model.toLowerCase())))
    throw needsNewSession(`Claude Code changes the model of one session only from its own list, which lacks ${model}`);
  const isAtBox = ({ state }: Observation): boolean => readInputBox(state.rows) !== 'absent';
  // It warns that the conversation will be read again.
  const warning = await controls.until('close its list', (seen) => readWarning(seen) ?? isAtBox(seen));
  if (warning !== true) await controls.choose(warning, 0);
  const name = await controls.until('confirm the model', (seen) => isAtBox(seen) && readModelSet(seen));
  if (!(await controls.look()).hooks.has(STATUS_LINE_HOOK)) return { model: name };
  // The status line gives the model's id.
  await controls.until('report the model', ({ hooks }) =>
    name.startsWith(asString(asObject(hooks.get(STATUS_LINE_HOOK)?.payload.model).display_name)),
  );
  return {};
}
