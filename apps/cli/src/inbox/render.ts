import {
  type Ask,
  type AskDetail,
  type ChatApproval,
  callLines,
  handOverCommand,
  type InboxAsk,
  PARTIAL_WITHOUT_TERMINAL,
  prefixed,
  type Question,
  repoLabel,
  type Session,
  shortId,
  visible,
} from '@farhand/protocol';
import { formatTime } from '../sessions/words.ts';
import { table } from '../terminal/print.ts';
import { titleOfApproval } from './chat-approvals.ts';

const TITLE_CHARACTERS = 120;

function questionLines({ question, options, multiSelect }: Question): string[] {
  const choices = options.map(({ label, description }) => `  - ${label}${description ? `: ${description}` : ''}`);
  return [`${question}${multiSelect ? ' (any of these)' : ''}`, ...choices];
}

export function howToAnswer({ id, sessionId, kind, detail }: Ask, inbox = 'farhand inbox'): string {
  const command = (verb: string, rest = ''): string => `${inbox} ${verb} ${shortId(id)}${rest}`;
  const reject = command('reject', ' REASON');
  const attach = `farhand attach ${shortId(sessionId)}`;
  const signIn = detail.noTerminal ? 'in a shell on its machine.' : `in its terminal: ${attach}`;
  const flags = `${detail.canAllowSession ? ' [--session]' : ''}${detail.editMode ? ' [--accept-edits]' : ''}`;
  const count = detail.questions?.length ?? 1;
  const ways: Partial<Record<InboxAsk['kind'], string[]>> = {
    permission: [command('allow', flags), command('deny', detail.plan ? ' [CHANGES]' : ' [REASON]')],
    question: [command('answer', count > 1 ? ' "ANSWER"'.repeat(count) : ' OPTION|TEXT'), command('deny', ' [REASON]')],
    dialog: [
      detail.options?.length ? command('answer', ' NUMBER|OPTION') : `Answer it in the session's terminal: ${attach}`,
    ],
    error: [
      ...(detail.error?.kind === 'auth' ? [`First sign the agent in again, ${signIn}`] : []),
      command('retry', detail.error?.retryAt ? ' [--at-reset]' : ''),
      command('done'),
      ...(detail.error?.kind === 'usage_limit'
        ? [`Or have another agent go on from a brief: ${handOverCommand(sessionId)}`]
        : []),
    ],
    do: [command('done'), reject],
    answer: [command('answer', ' TEXT'), reject],
    choose: [command('answer', ' OPTION|TEXT'), command('answer', ' --option OPTION TEXT'), reject],
  };
  // A newer server may have other kinds.
  return ways[kind]?.join('\n') ?? 'Answer it in the console.';
}

export function labelOf({ kind, number }: Ask): string {
  return number === null ? kind : `${kind} #${number}`;
}

function repoOf({ repoName: name, runnerName }: InboxAsk): string {
  return repoLabel({ name, runnerName });
}

function errorLines({ error, continuesAt }: AskDetail): string[] {
  return [
    ...prefixed('  ', error?.text),
    ...(error?.retryAt ? [`It can be tried again at ${formatTime(error.retryAt)}.`] : []),
    ...(continuesAt ? [`Its run tries again by itself at ${formatTime(continuesAt)}.`] : []),
  ];
}

/** All that it asks, beyond its title. */
export function askBody(ask: Ask): string {
  const { tool, plan, text, questions = [], options = [], screen, why, doneWhen, sessionScope, partial } = ask.detail;
  const whereWhole = ask.detail.noTerminal
    ? PARTIAL_WITHOUT_TERMINAL
    : "Some of this is cut or masked. The session's terminal has all of it.";
  const isList = ask.kind === 'dialog' && options.length > 0;
  return [
    ...prefixed('  ', plan),
    ...(tool && !plan ? callLines(tool) : []),
    ...questions.flatMap(questionLines),
    ...errorLines(ask.detail),
    ...prefixed('', isList ? text || undefined : screen),
    ...prefixed('', why),
    ...options.map((option, index) => `  ${isList ? `${index + 1}.` : '-'} ${option}`),
    ...prefixed('Done when: ', doneWhen),
    ...prefixed('--session allows: ', sessionScope),
    ...(partial ? [whereWhole] : []),
  ].join('\n');
}

export function describeAsk(ask: InboxAsk): string {
  const place = `${labelOf(ask)} from ${ask.engine} in ${repoOf(ask)}, session ${shortId(ask.sessionId)}`;
  return visible([`${ask.title}\n${place}`, askBody(ask), howToAnswer(ask)].filter(Boolean).join('\n\n'));
}

export function shortened(text: string): string {
  const characters = [...visible(text)];
  return characters.length > TITLE_CHARACTERS
    ? `${characters.slice(0, TITLE_CHARACTERS).join('')}…`
    : characters.join('');
}

export function titleOf({ title, detail: { error } }: Ask): string {
  return error ? shortened(`${title}: ${error.text}`) : visible(title);
}

export function listOfAsks(asks: InboxAsk[], approvals: ChatApproval[], unread: Session[]): string {
  const rows = [
    ...approvals.map((approval) => [shortId(approval.id), 'chat', '', shortened(titleOfApproval(approval))]),
    ...asks.map((ask) => [shortId(ask.id), labelOf(ask), repoOf(ask), titleOf(ask)]),
  ];
  const waiting = `${table(['ASK', 'KIND', 'REPO', 'TITLE'], rows)}\n\n\`farhand inbox show ASK\` prints one in full, and how to answer it.`;
  const hasFailed = ({ lastTurn }: Session): boolean => lastTurn?.outcome === 'failed';
  const names = unread.map((session) => shortId(session.id) + (hasFailed(session) ? ' (its turn failed)' : ''));
  const toRead = `Unread: ${names.join(', ')}. \`farhand logs SESSION\` prints one.`;
  const none = unread.some(hasFailed) ? 'No ask is open.' : 'Nothing needs you.';
  return [rows.length > 0 ? waiting : none, ...(unread.length > 0 ? [toRead] : [])].join('\n');
}
