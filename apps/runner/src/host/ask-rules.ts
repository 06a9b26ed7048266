// What holds for an ask, whether a hook raises it or an ACP agent.
import type { AskAnswer } from '@farhand/protocol';

/** More than a card can show, so that a secret is never cut before it is masked. */
export const MAX_STRING_LENGTH = 300_000;
/** Well within a line of the journal. */
export const MAX_ASK_BYTES = 2 * 1024 * 1024;

/** One for each question. */
export function repliesIn(answer: AskAnswer): string[] {
  if ('answers' in answer) return answer.answers;
  if ('option' in answer) return [[answer.option, answer.text].filter(Boolean).join(', ')];
  return 'text' in answer && answer.text ? [answer.text] : [];
}
