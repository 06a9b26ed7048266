import { type AskDetail, type InboxAsk, type Question, repoLabel, shortId } from '@farhand/protocol';
import { table } from '../terminal/print.ts';

/** What is approved must be seen whole, so a control character is spelt out where other output would drop it. */
export function visible(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function prefixed(prefix: string, text: unknown): string[] {
  return typeof text === 'string' ? text.split('\n').map((line) => prefix + line) : [];
}

/** The command or the diff, then every other argument. */
function callLines({ name, input }: NonNullable<AskDetail['tool']>): string[] {
  if (typeof input !== 'object' || input === null) return [name, ...prefixed('  ', input)];
  const prefixes: Record<string, string> = {
    command: '  ',
    plan: '  ',
    old_string: '- ',
    new_string: '+ ',
    content: '+ ',
  };
  const fields = Object.entries(input);
  const isBody = ([key, value]: [string, unknown]): boolean =>
    Object.hasOwn(prefixes, key) && typeof value === 'string';
  return [
    name,
    ...fields.filter((field) => !isBody(field)).map(([key, value]) => `  ${key}: ${JSON.stringify(value)}`),
    ...fields.filter(isBody).flatMap(([key, value]) => prefixed(prefixes[key] ?? '', value)),
  ];
}

function questionLines({ question, options, multiSelect }: Question): string[] {
  const choices = options.map(({ label, description }) => `  - ${label}${description ? `: ${description}` : ''}`);
  return [`${question}${multiSelect ? ' (any of these)' : ''}`, ...choices];
}

function howToAnswer({ id, kind, detail }: InboxAsk): string {
  const command = (verb: string, rest = ''): string => `farhand inbox ${verb} ${shortId(id)}${rest}`;
  const reject = command('reject', ' REASON');
  const count = detail.questions?.length ?? 1;
  const ways: Partial<Record<InboxAsk['kind'], string[]>> = {
    permission: [command('allow', detail.canAllowSession ? ' [--session]' : ''), command('deny', ' [REASON]')],
    question: [command('answer', count > 1 ? ' "ANSWER"'.repeat(count) : ' OPTION|TEXT'), command('deny', ' [REASON]')],
    dialog: ["Answer it in the session's terminal."],
    do: [command('done'), reject],
    answer: [command('answer', ' TEXT'), reject],
    choose: [command('answer', ' OPTION|TEXT'), command('answer', ' --option OPTION TEXT'), reject],
  };
  // A newer server may have other kinds.
  return ways[kind]?.join('\n') ?? 'Answer it in the console.';
}

function labelOf({ kind, number }: InboxAsk): string {
  return number === null ? kind : `${kind} #${number}`;
}

function repoOf({ repoName: name, runnerName }: InboxAsk): string {
  return repoLabel({ name, runnerName });
}

export function describeAsk(ask: InboxAsk): string {
  const { tool, questions = [], options = [], screen, why, doneWhen, sessionScope, partial } = ask.detail;
  const body = [
    ...(tool ? callLines(tool) : []),
    ...questions.flatMap(questionLines),
    ...prefixed('', screen),
    ...prefixed('', why),
    ...options.map((option) => `  - ${option}`),
    ...prefixed('Done when: ', doneWhen),
    ...prefixed('--session allows: ', sessionScope),
    ...(partial ? ["Some of this is cut or masked. The session's terminal has all of it."] : []),
  ];
  const place = `${labelOf(ask)} from ${ask.engine} in ${repoOf(ask)}, session ${shortId(ask.sessionId)}`;
  return visible([`${ask.title}\n${place}`, body.join('\n'), howToAnswer(ask)].filter(Boolean).join('\n\n'));
}

export function listOfAsks(asks: InboxAsk[]): string {
  if (asks.length === 0) return 'Nothing needs you.';
  const rows = asks.map((ask) => [shortId(ask.id), labelOf(ask), repoOf(ask), visible(ask.title)]);
  return `${table(['ASK', 'KIND', 'REPO', 'TITLE'], rows)}\n\n\`farhand inbox show ASK\` prints one in full, and how to answer it.`;
}
