import type { HostState } from '../../host/contract.ts';
import type { Draft, DraftReader } from '../engine.ts';

const RULE = /^─{3}/;
/** A rule says so when the box has scrolled. */
const SCROLLED = /[↑↓] \d+ more/;
const FOLDED = /\[(?:Pasted text|Image|\.{3}Truncated text) #\d+/;
const PROMPT_COLUMNS = 2;

/** The box is read from the screen, since Claude Code itself puts text back in it, as after Esc. */
export function readInputBox(rows: HostState['rows']): 'absent' | 'empty' | Draft {
  const opens = (text: string, next = ''): boolean =>
    RULE.test(text) && (/^[❯>!]/.test(next) || /↑ \d+ more/.test(text));
  const top = rows.findLastIndex(({ text }, index) => opens(text, rows[index + 1]?.text));
  const bottom = rows.findIndex(({ text }, index) => index > top && RULE.test(text));
  const [first, ...others] = top === -1 || bottom === -1 ? [] : rows.slice(top + 1, bottom);
  if (!first) return 'absent';

  const typed = first.solid.slice(PROMPT_COLUMNS);
  // The cursor is drawn solid on a placeholder's first letter.
  const isPlaceholder = typed.length <= 1 && first.text.trimEnd().length > 3;
  const mode = first.text.startsWith('!') ? '!' : '';
  const scrolled = [rows[top], rows[bottom]].some((rule) => SCROLLED.test(rule?.text ?? ''));
  if ((typed === '' || isPlaceholder) && others.length === 0 && !mode) return 'empty';
  if (isPlaceholder && others.every(({ solid }) => solid === '') && !mode) return 'empty';

  const text = mode + [first, ...others].map((row) => row.text.slice(PROMPT_COLUMNS).trimEnd()).join('\n');
  return { text: text.trimEnd(), partial: scrolled || FOLDED.test(text) };
}

export const claudeInputBox: DraftReader = {
  read({ state }) {
    const box = readInputBox(state.rows);
    return typeof box === 'string' ? undefined : box;
  },
  // Ctrl-K and Ctrl-U, a row at a time. Claude Code ignores a long burst, and Ctrl-C would end a turn or the process.
  eraseKeys: '\x0b'.repeat(2) + '\x15'.repeat(10),
};
