import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MAX_EVENT_BYTES } from '@farhand/protocol';
import { readBox } from '../../host/drivers/pty/input-box.ts';
import { ifPresent } from '../../os/files.ts';
import { asObject, asObjects, asString } from '../../transcripts/json.ts';
import { lastEntryIn } from '../../transcripts/last-entry.ts';
import type { Observation, ScreenList, ScreenOption } from '../engine.ts';
import { asParagraphs, findNumberedList } from '../numbered-list.ts';
import { chatOf, conversationOf } from './follow.ts';
import { BOX } from './screen.ts';

const PLAN_TITLE = 'Ready to start implementation?';
const CANCEL_LABELS = new Map([
  [PLAN_TITLE, 'No, keep planning'],
  ['Select Model', 'Cancel'],
]);
const NEEDS_TERMINAL = /^(?:Type your |Enter a custom value|Modify with external editor)/;
/** Gemini cuts a command or a change that is taller than the screen. */
const CUT_SHORT = /\.\.\. .*\bhidden\b/;

const unframed = (line: string): string => line.trim().replace(/^│|│$/g, '');

/** The lines inside the last frame, without the frames inside it. */
function framedLines(lines: string[]): string[] {
  const top = lines.findLastIndex((line) => /^ ?╭/.test(line));
  const bottom = lines.findLastIndex((line) => /^ ?╰/.test(line));
  return (top < 0 ? [] : lines.slice(top + 1, bottom).map(unframed))
    .filter((line) => !/^ *[╭╰]─/.test(line))
    .map((line) => (/^ *│/.test(line) ? ` ${unframed(line)}` : line).trimEnd());
}

function optionOf([label = '']: string[], title: string, text: string): ScreenOption {
  if (title === 'Select Model')
    return label === 'Manual' ? { label } : { label, model: label.toLowerCase().replace(/ .*/, '') };
  const model = /^Switch to (gem\S+)/.exec(label)?.[1];
  if (model) return { label, model };
  const acceptsEdits =
    /automatically accept edits/.test(label) || (/^Allow for /.test(label) && text.endsWith('Apply this change?'));
  return { label, mode: acceptsEdits ? 'auto_edit' : undefined, needsTerminal: NEEDS_TERMINAL.test(label) };
}

/** The screen has only as much of a plan as fits, so it is read from its file. */
function readPlan(seen: Observation): string | undefined {
  const [{ conversationId }, chat] = [seen.record, chatOf(seen)];
  const call = asObjects(lastEntryIn(chat, '"exit_plan_mode"')?.toolCalls).findLast(
    ({ name }) => name === 'exit_plan_mode',
  );
  const name = asString(asObject(call?.args).plan_filename);
  if (!chat || !/^[^/]+\.md$/.test(name)) return undefined;
  const paths = [conversationOf(seen), conversationId ?? ''].map((id) => join(dirname(chat), '..', id, 'plans', name));
  const plan = paths.map((path) => ifPresent(() => readFileSync(path, 'utf8'))).find(Boolean);
  return plan && Buffer.byteLength(plan) < MAX_EVENT_BYTES / 2 ? plan : undefined;
}

export function readDialog(seen: Observation): ScreenList | undefined {
  const { rows } = seen.state;
  const lines = readBox(BOX, rows) === 'absent' ? framedLines(rows.map(({ text }) => text)) : [];
  const list = findNumberedList(lines, '●');
  if (!list) return undefined;
  const [first = '', ...others] = asParagraphs(lines.slice(0, list.start)).split('\n');
  const title = first.replace(/^\? /, '').replace(/\s+/g, ' ');
  const plan = title === PLAN_TITLE ? readPlan(seen) : undefined;
  const text = plan ? '' : asParagraphs(others);
  const savesModel = lines.some((line) => /Remember model.*: true/.test(line));
  if (CUT_SHORT.test(text) || savesModel || list.items.some(([label = '']) => label.startsWith('['))) return undefined;
  const options = list.items.map((item) => optionOf(item, title, text));
  const stop = title.startsWith('Usage limit reached') ? options.findIndex(({ label }) => label === 'Stop') : -1;
  return {
    title,
    text,
    plan,
    options,
    stop: stop < 0 ? undefined : stop,
    cursor: list.cursor,
    cancel: CANCEL_LABELS.get(title),
  };
}
