import {
  type Ask,
  callLines,
  Failure,
  handOverCommand,
  type InboxAsk,
  outcomeOfAsk,
  repoLabel,
  shortId,
  visible,
} from '@farhand/protocol';
import type { Part } from '../../delivery/bots/chat-app.ts';
import { attempt } from '../../platform/attempt.ts';
import { excerpt } from '../../platform/wording.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { getAsk } from '../inbox/list.ts';
import type { Linked } from './accounts.ts';
import { choicesOf, versionOf } from './ask-choices.ts';
import { buttonFor, type Card, fitBody, MASKED, NOT_WHOLE, OUTCOME_CHARACTERS } from './card.ts';
import { consoleLink } from './content.ts';
import { type MaybePart, partsOf } from './fit.ts';

const NEEDS: Partial<Record<Ask['kind'], string>> = {
  permission: 'Approval needed',
  question: 'A question for you',
  dialog: 'Waiting at a dialog',
  error: 'A turn failed',
};
const SETTLED: Partial<Record<Ask['kind'], string>> = {
  permission: 'Approval',
  question: 'Question',
  dialog: 'Dialog',
};

const DELIVERIES = {
  waiting: 'The agent has not heard it yet.',
  sending: 'The agent has not heard it yet.',
  held: 'It is held until your next prompt.',
  delivered: 'The agent has heard it.',
};

const part = (style: Part['style'], text: string | undefined): MaybePart => text && { style, text: visible(text) };

function timeIn(timeZone: string): (at: string) => string {
  const format = new Intl.DateTimeFormat('en-GB', {
    timeZone,
    weekday: 'short',
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  });
  return (at) => `on ${format.format(new Date(at))}`;
}

function headingOf({ kind, number, detail, state }: Ask): string {
  if (number !== null) return `Task #${number}`;
  if (detail.plan) return state === 'open' ? 'A plan to approve' : 'Plan';
  return (state !== 'open' && SETTLED[kind]) || (NEEDS[kind] ?? kind);
}

function numbered(options: string[] = []): string {
  return options.map((option, index) => `${index + 1}. ${option}`).join('\n');
}

/** All that it asks. */
function bodyOf(ask: InboxAsk, at: (time: string) => string): Part[] {
  const {
    tool,
    plan,
    questions = [],
    error,
    continuesAt,
    text,
    screen,
    why,
    doneWhen,
    options,
    sessionScope,
  } = ask.detail;
  const where = `${ask.engineLabel} session ${shortId(ask.sessionId)} in ${repoLabel({ name: ask.repoName, runnerName: ask.runnerName })}`;
  const showsScope = ask.state === 'open' || (ask.answer && 'scope' in ask.answer && ask.answer.scope === 'session');
  const sessionName = ask.sessionName ?? ask.sessionTitle;
  return partsOf(
    part('heading', `${ask.repoName}: ${headingOf(ask)}`),
    part('text', sessionName ? `${where}: ${sessionName}` : where),
    !tool && questions.length === 0 && part('text', ask.title),
    part('text', plan),
    tool && !plan && (questions.length === 0 || ask.detail.noTerminal) && part('code', callLines(tool).join('\n')),
    ...questions.map(({ question, options, multiSelect }) => {
      const labels = options.map(({ label, description }) => (description ? `${label}: ${description}` : label));
      return part('text', `${question}${multiSelect ? ' (any of these)' : ''}\n${numbered(labels)}`);
    }),
    part('text', error?.text),
    part('text', error?.retryAt && `The limit resets ${at(error.retryAt)}.`),
    part('text', continuesAt && `Its run tries again by itself ${at(continuesAt)}.`),
    options?.length ? part('text', text) : part('code', screen?.trim()),
    part('text', why),
    part('text', numbered(options)),
    part('text', doneWhen && `Done when: ${doneWhen}`),
    showsScope && part('text', sessionScope && `Allowing for this session covers ${sessionScope}`),
  );
}

function hintFor({
  sessionId,
  kind,
  number,
  detail: { plan, questions = [], options, error, noTerminal },
}: Ask): string | undefined {
  if (plan) return 'Reply to this message to ask for changes.';
  if (questions.length > 1) return 'Reply to this message with one answer on each line.';
  if (questions[0]?.onlyOptions) return 'Reply to this message with one of its options.';
  if (kind === 'question' || number !== null) return 'Reply to this message to answer in your own words.';
  if (kind === 'dialog' && !options) return "Answer it in the session's terminal.";
  if (error?.kind === 'usage_limit')
    return `Another agent can go on from a brief: choose Hand over in the console, or run ${handOverCommand(sessionId)}`;
  if (error?.kind !== 'auth') return undefined;
  return `Sign the agent in from ${noTerminal ? 'a shell on its machine' : 'its terminal'}, then retry.`;
}

function outcomeParts(ask: Ask, at: (time: string) => string): Part[] {
  const { outcome, words } = outcomeOfAsk(ask, at);
  const heard = ask.delivery && DELIVERIES[ask.delivery.state];
  return partsOf(
    part('heading', excerpt(outcome.trim(), OUTCOME_CHARACTERS / 2)),
    words && { style: 'text', text: excerpt(words, OUTCOME_CHARACTERS / 2) },
    heard && { style: 'own', text: heard },
  );
}

/** With buttons while it is open and the member may answer it. Undefined if they may not see it. */
export async function askCard(
  linked: Linked,
  askId: string,
  maxCharacters: number,
): Promise<(Card & { ask: Ask }) | undefined> {
  const ask = await attempt(getAsk(linked.ctx, askId));
  if (ask instanceof Failure) return undefined;
  const { id, sessionId } = ask;
  const at = timeIn(linked.account.timeZone);
  const fitted = fitBody(bodyOf(ask, at), maxCharacters);
  const card = (after: Part[], path: string, buttons?: Card['message']['buttons']): Card & { ask: Ask } => ({
    ask,
    sessionId,
    message: { parts: [...fitted.body, ...after], buttons, link: consoleLink(linked, path) },
  });
  if (ask.state !== 'open') return card(outcomeParts(ask, at), `sessions/${sessionId}`);

  const refusal = await attempt(getSessionToDrive(linked.ctx, sessionId));
  if (refusal instanceof Failure) return card(partsOf(part('own', refusal.message)), `sessions/${sessionId}`);
  const all = choicesOf(ask);
  const obstacle = fitted.isWhole ? ask.detail.partial && MASKED : NOT_WHOLE;
  const offered = all.filter(({ needsWhole }) => !needsWhole || !obstacle);
  const buttons = offered.map((choice) =>
    buttonFor(choice, { on: 'ask', id, choice: choice.name, version: versionOf(ask) }),
  );
  return card(partsOf(offered.length < all.length && obstacle, part('own', hintFor(ask))), `inbox?ask=${id}`, buttons);
}
