// The session page imports this, so it must not import zod.
import type { Ask, AskAnswer, AskDetail } from './asks.ts';
import { diffLines, diffsOf } from './file-diffs.ts';

export function spellOut(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** What is approved must be seen whole, so a control character is spelt out where other output would drop it. */
export function visible(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, spellOut);
}

export function prefixed(prefix: string, text: unknown): string[] {
  return typeof text === 'string' ? text.split('\n').map((line) => prefix + line) : [];
}

/** The command or the diff, then every other argument. */
export function callLines({ name, input }: NonNullable<AskDetail['tool']>): string[] {
  if (typeof input !== 'object' || input === null) return [name, ...prefixed('  ', input)];
  const prefixes: Record<string, string> = {
    command: '  ',
    plan: '  ',
    old_string: '- ',
    new_string: '+ ',
    content: '+ ',
  };
  const diffs = diffsOf(input);
  const fields = Object.entries(input).filter(([key]) => key !== 'diffs' || diffs.length === 0);
  const isBody = ([key, value]: [string, unknown]): boolean =>
    Object.hasOwn(prefixes, key) && typeof value === 'string';
  return [
    name,
    ...fields.filter((field) => !isBody(field)).map(([key, value]) => `  ${key}: ${JSON.stringify(value)}`),
    ...Object.entries(prefixes).flatMap(([key, prefix]) => prefixed(prefix, (input as Record<string, unknown>)[key])),
    ...diffs.flatMap(diffLines),
  ];
}

export const PARTIAL_WITHOUT_TERMINAL =
  'Part of this is cut or masked, and there is no terminal that shows the rest. Allowing it allows that part too. If in doubt, deny it.';

/** Such as "at 15:40", in the reader's time zone. */
type TimeWords = (at: string) => string;

/** What the decision `deny` is called for this ask. */
export function refusalOf({ kind, detail }: Pick<Ask, 'kind' | 'detail'>): string {
  if (detail.plan) return 'Sent back for changes';
  return kind === 'question' ? 'Declined' : 'Denied';
}

/** What was done, and the person's own words. */
function describeAnswer({ kind, detail }: Ask, answer: AskAnswer, timeWords: TimeWords): [string, string?] {
  if ('decision' in answer) {
    if (answer.decision === 'deny') return [refusalOf({ kind, detail }), answer.reason];
    if (answer.decision !== 'allow') return ['Answered'];
    if (detail.plan) return [answer.mode ? 'Approved with edits accepted' : 'Approved'];
    return [answer.scope === 'session' ? 'Allowed for the session' : 'Allowed'];
  }
  if ('retry' in answer) {
    const resetsAt = answer.retry === 'at_reset' && detail.error?.retryAt;
    return [resetsAt ? `Set to continue ${timeWords(resetsAt)}` : 'Retried'];
  }
  if ('reject' in answer) return ['Rejected', answer.reject];
  if ('done' in answer) return [kind === 'error' ? 'Dismissed' : 'Done', answer.text];
  if ('answers' in answer) return ['Answered', answer.answers.join('\n')];
  return ['Answered', ['option' in answer && answer.option, answer.text].filter(Boolean).join('\n')];
}

/** How an ask ended, and who ended it. */
export function outcomeOfAsk(ask: Ask, timeWords: TimeWords): { outcome: string; words?: string } {
  const { state, answer, answeredBy, note } = ask;
  if (!answer && state === 'cancelled') return { outcome: `Cancelled. ${note ?? ''}` };
  if (!answer) return { outcome: note ?? (state === 'answered' ? 'Answered' : 'Closed') };
  const [verb, words] = describeAnswer(ask, answer, timeWords);
  return { outcome: answeredBy ? `${verb} by ${answeredBy.name}` : verb, words };
}
