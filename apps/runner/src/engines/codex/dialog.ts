import { readBox } from '../../host/drivers/pty/input-box.ts';
import { asObject, asString } from '../../transcripts/json.ts';
import { lastEntryIn } from '../../transcripts/last-entry.ts';
import type { Observation, ScreenList, ScreenOption } from '../engine.ts';
import { asParagraphs, findNumberedList, labelOf } from '../numbered-list.ts';
import { findRollout } from './home.ts';
import { BOX, threadOf } from './status.ts';

/** Nothing marks the top of a dialog. It is the paragraph above its list, unless it has one of these first lines. */
const LONG_DIALOG = /^ +(?:Would you like to |Do you want to approve |Folder access$|Meet GPT)/;
/** The first saves another default model. The second leads to a screen that is no session. */
const NEEDS_TERMINAL = /^(?:Try new model|Back to Agent Command Center)/;
/** The conversation above a dialog has these in its first column. */
const CONVERSATION = /^\S/;
const QUESTION_COUNT = /^Question \d+\/\d+/;
const SCROLL_MARK = /^[↑↓]\s*$/;
const CHECKBOX = /^\[.\]/;

const MODE_BY_LABEL: Record<string, string> = {
  'Read Only': 'read-only',
  'Ask for approval': 'workspace-write',
  'Approve for me': 'approve-for-me',
  'Full Access': 'danger-full-access',
};

/** Codex numbers only the first nine options. */
function numberAll(lines: string[]): string[] {
  let last = 0;
  return lines.map((line) => {
    last = Number(/^[› ] (\d)\. /.exec(line)?.[1] ?? last);
    return last >= 9 ? line.replace(/^([› ]) {5}(?=\S)/, (_, mark) => `${mark} ${++last}. `) : line;
  });
}

function topOf(lines: string[], listStart: number): number {
  const above = lines.slice(0, listStart);
  const from = above.findLastIndex((line) => CONVERSATION.test(line)) + 1;
  const known = above.findIndex((line, index) => index >= from && LONG_DIALOG.test(line));
  if (known >= 0) return known;
  const last = above.findLastIndex(Boolean);
  return above.findLastIndex((line, index) => index < last && !line) + 1;
}

function optionOf(item: string[], title: string): ScreenOption {
  const label = labelOf(item);
  const name = item[0]?.split(/ {2,}| \(/)[0] ?? '';
  if (title.startsWith('Select Model')) return { label, model: name.toLowerCase().replaceAll(' ', '-') };
  if (/Apply full access/.test(item.join(' '))) return { label, mode: 'danger-full-access' };
  // A profile of the person's own may allow anything.
  if (title === 'Update Model Permissions') return { label, mode: MODE_BY_LABEL[name] ?? name };
  return { label, needsTerminal: NEEDS_TERMINAL.test(label) };
}

function lastPlan(seen: Observation): string | undefined {
  const file = findRollout(seen.record.engineHome ?? '', threadOf(seen.hooks) ?? '')?.file;
  return asString(asObject(asObject(lastEntryIn(file, '"type":"Plan"')?.payload).item).text) || undefined;
}

export function readDialog(seen: Observation): ScreenList | undefined {
  const { rows } = seen.state;
  const hasMore = rows.some(({ text }) => SCROLL_MARK.test(text));
  const lines = rows.map(({ text }) => text.replace(SCROLL_MARK, '').trimEnd());
  const list = findNumberedList(numberAll(lines), '›');
  if (!list || list.items.some(([first = '']) => CHECKBOX.test(first))) return undefined;
  const footer = lines.slice(list.end).join(' ');
  // A prompt that is a numbered list looks the same, but has no keys named right below it.
  const keys = lines.slice(list.end).find((line) => /\w/.test(line)) ?? '';
  if (!/\benter\b.*\besc\b/i.test(keys) || readBox(BOX, rows) === 'filled') return undefined;

  const top = topOf(lines, list.start);
  const [first = '', ...others] = asParagraphs(lines.slice(top, list.start)).split('\n');
  // A title that has scrolled away leaves only part of what is being asked.
  if (top === 0 && !LONG_DIALOG.test(lines[0] ?? '')) return undefined;
  const [title, text] = QUESTION_COUNT.test(first) ? [others.join(' '), first] : [first, asParagraphs(others)];
  return {
    title,
    text: hasMore ? `${text}\nThe terminal has more choices.`.trim() : text,
    plan: title === 'Implement this plan?' ? lastPlan(seen) : undefined,
    options: list.items.map((item) => optionOf(item, title)),
    cursor: list.cursor,
    // Enter would save the choice as the default of every later session.
    confirm: /\bs session\b/.test(footer) ? 's' : undefined,
    cancel: /^(?:Select|Update) /.test(title) ? 'Cancel' : undefined,
  };
}
