import { isDeepStrictEqual } from 'node:util';
import { type Ask, AskAnswer, Failure, holdsSecret, shortId, TaskKind } from '@farhand/protocol';
import { attempt } from '../../platform/attempt.ts';
import { parseInput } from '../../platform/parse-input.ts';
import { alreadyAnswered } from '../../session/asks/find.ts';
import { followShownAsks } from '../chat/asks.ts';
import { answerAsk } from '../inbox/answer.ts';
import { chatOf, type Linked } from './accounts.ts';
import { asTypedIn } from './commands.ts';

/** As after a double tap. */
export function isOwnAnswer({ ctx }: Linked, ask: Ask, answer: AskAnswer | undefined): boolean {
  return ask.answeredBy?.id === ctx.userId && isDeepStrictEqual(JSON.parse(JSON.stringify(ask.answer)), answer);
}

/** The account's chat takes the ask up first, so that it hears how the turn ends which this answer sets going. */
export async function answerAndListen(linked: Linked, ask: Ask, answer: AskAnswer): Promise<void> {
  await followShownAsks(linked.ctx, await chatOf(linked), [{ ...ask }]);
  const failure = await attempt(answerAsk(linked.ctx, ask.id, answer));
  if (!(failure instanceof Failure)) return;
  const remedy = failure.code === 'runner_offline' ? ' Your answer is not kept: give it again once that is back.' : '';
  throw new Failure(failure.code, failure.message + remedy);
}

/** A card numbers its options, so a number alone means that option, unless it is one's whole label. */
function optionMeant(typed: string, options: string[] = []): string | undefined {
  const text = typed.trim();
  if (options.includes(text)) return text;
  return /^\d+\.?$/.test(text) ? options[Number.parseInt(text, 10) - 1] : undefined;
}

/** What a reply to its card means. Undefined for an ask that takes no words. */
function answerInWords({ kind, detail: { plan, questions = [], options } }: Ask, text: string): AskAnswer | undefined {
  const labels = questions.map((question) => question.options.map(({ label }) => label));
  if (plan) return { decision: 'deny', reason: text };
  if (questions.length > 1) {
    const lines = text.split('\n').filter((line) => line.trim());
    return { answers: lines.map((line, index) => optionMeant(line, labels[index]) ?? line) };
  }
  const option = optionMeant(text, labels[0] ?? options);
  if (kind === 'dialog') return options && { option: option ?? text };
  if (kind !== 'question' && !TaskKind.safeParse(kind).success) return undefined;
  return option ? { option } : { text };
}

/** False if the ask takes no words. Words that come too late are not passed on: "Yes" would mean something else as a prompt. */
export async function answerWithText(linked: Linked, ask: Ask, text: string): Promise<boolean> {
  const given = answerInWords(ask, text);
  if (!given) return false;
  const answer = parseInput(AskAnswer, given);
  if (ask.state !== 'open') {
    const why = isOwnAnswer(linked, ask, answer) ? 'That is your answer already.' : alreadyAnswered(ask).message;
    const [use, send] = [`/use ${shortId(ask.sessionId)}`, '/send TEXT'].map((each) => asTypedIn(linked.bot.app, each));
    throw new Failure('conflict', `${why} To write to its session, type ${use} and then ${send}.`);
  }
  const count = ask.detail.questions?.length;
  if ('answers' in answer && answer.answers.length !== count)
    throw new Failure('invalid_request', `Nothing was sent. Reply with ${count} lines, one for each question.`);
  if (holdsSecret(text)) {
    const remedy = 'If you mean it to, answer in Farhand.';
    throw new Failure(
      'forbidden',
      `Nothing was sent: that has a secret, which the agent's model would read. ${remedy}`,
    );
  }
  await answerAndListen(linked, ask, answer);
  return true;
}
