import {
  type AskAnswer,
  Failure,
  findChoice,
  type InboxAsk,
  isTask,
  MAX_MESSAGE_BYTES,
  maskSecrets,
  refusalOf,
  visible,
} from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { openHome } from '../home.ts';
import { answerApproval, describeApproval, echoOfApproval } from '../inbox/chat-approvals.ts';
import { findAsk, openAsks } from '../inbox/find.ts';
import { refuseAgentsAnswer } from '../inbox/own-session.ts';
import { describeAsk, howToAnswer, listOfAsks } from '../inbox/render.ts';
import { formatTime } from '../sessions/words.ts';
import { type JsonOption, type Log, oneLine, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';

const ASK_HELP = "its id, the 8 characters that the list shows, or a task's number (3 or '#3')";

type Options = JsonOption & {
  session?: boolean;
  now?: boolean;
  sendSecret?: boolean;
  option?: string;
  acceptEdits?: boolean;
  atReset?: boolean;
};
type Reply = { ask: InboxAsk; words: string[]; text: string; options: Options };

function allowing({ ask: { detail }, options: { session, acceptEdits } }: Reply): AskAnswer {
  if (acceptEdits && !detail.editMode)
    throw new Failure(
      'invalid_request',
      '--accept-edits is for a plan, in a repo that allows that mode. Leave it out.',
    );
  return { decision: 'allow', scope: session ? 'session' : 'once', mode: acceptEdits ? detail.editMode : undefined };
}

function retrying({ ask: { detail }, options: { atReset } }: Reply): AskAnswer {
  if (atReset && !detail.error?.retryAt)
    throw new Failure('invalid_request', 'The engine did not say when to try again. Leave out --at-reset.');
  return { retry: atReset ? 'at_reset' : true };
}

/** By its label, or else by the number that `inbox show` prints. */
function dialogOption(labels: string[], given: string): string {
  const label = findChoice(labels, given) ?? (/^\d+$/.test(given) ? labels[Number(given) - 1] : undefined);
  if (label !== undefined) return label;
  const choices = labels.map((each, index) => `${index + 1} (${each})`).join(', ');
  throw new Failure('invalid_request', `That is not one of the options. Choose from ${choices}.`);
}

function inWords({ ask: { kind, detail }, words, text, options: { now, option } }: Reply): AskAnswer {
  if (kind === 'dialog' && detail.options && !(option && text))
    return { option: dialogOption(detail.options, option ?? text) };
  if (option !== undefined) return text ? { option, text, now } : { option, now };
  if (!text) throw new Failure('invalid_request', 'Give the answer in words, or choose with --option.');
  const { questions = [], options = [] } = detail;
  if (questions.length > 1) return { answers: words };
  const labels = [...options, ...questions.flatMap((question) => question.options.map(({ label }) => label))];
  const isOption = labels.some((label) => label.trim().toLowerCase() === text.toLowerCase());
  return isOption ? { option: text, now } : { text, now };
}

/** What becomes of an answer that the agent does not have yet. */
function whatNext({ kind, detail: { error }, answer, delivery, sessionEnded, repoName }: InboxAsk): string[] {
  if (answer && 'retry' in answer && answer.retry === 'at_reset' && error?.retryAt)
    return [`It continues at ${formatTime(error.retryAt)}, unless another message comes first.`];
  if (!isTask({ kind }) || delivery?.state === 'delivered') return [];
  if (sessionEnded) return [`Its session has ended, so the answer waits for the next session in ${repoName}.`];
  return ['The agent hears of it as soon as it can take a message.'];
}

/** The subcommands that answer each kind, where the server's refusal of another would speak of JSON. */
const VERBS: Partial<Record<InboxAsk['kind'], string[]>> = {
  permission: ['allow', 'deny'],
  question: ['answer', 'deny'],
  dialog: ['answer'],
  error: ['retry', 'done'],
};

function requireVerb(ask: InboxAsk, verb: string): void {
  if (ask.state !== 'open' || (VERBS[ask.kind]?.includes(verb) ?? verb !== 'retry')) return;
  const ways = howToAnswer(ask).replaceAll('\n', '; ');
  throw new Failure('invalid_request', `\`${verb}\` does not answer this ask. Instead: ${ways}`);
}

/** Adds a subcommand that gives the answer which `compose` makes. */
function addAnswering(
  inbox: Command,
  log: Log,
  usage: string,
  outcome: string,
  compose: (reply: Reply) => AskAnswer,
): Command {
  const [name = '', wordsUsage] = usage.split(' ');
  const command = inbox.command(name).argument('<ask>', ASK_HELP).option('--json', 'print JSON');
  if (wordsUsage) {
    command
      .argument(wordsUsage, 'or - to read it from standard input')
      .option('--send-secret', 'send it although it looks like a secret');
  }
  return command.action(async () => {
    const [[given, words = []], options] = [command.processedArgs, command.optsWithGlobals<Options>()];
    const text = (await valueOrStdin(words.join(' '), MAX_MESSAGE_BYTES)).trim();
    if (maskSecrets(text) !== text && !options.sendSecret) {
      const risk = "That looks like a secret. It would be sent to the agent's model.";
      throw new Failure('invalid_request', `${risk} Put it in a file on the machine, or add --send-secret.`);
    }
    const client = signedInClient(openHome());
    const ask = await findAsk(client, given);
    if ('chatId' in ask) {
      await answerApproval(client, ask, name);
      return print(options, ask, `${outcome}: ${visible(echoOfApproval(ask))}`, log);
    }
    requireVerb(ask, name);
    const answer = compose({ ask, words, text, options });
    await refuseAgentsAnswer(client, ask, answer);
    const answered = await client.call('POST /v1/asks/{id}/answer', { id: ask.id, body: answer });
    const said = name === 'deny' ? refusalOf(ask) : outcome;
    print(options, answered, [`${said}: ${visible(ask.title)}`, ...whatNext(answered)].map(oneLine).join('\n'), log);
  });
}

export function inboxCommand(program: Command, log: Log = console.log): void {
  const inbox = program.command('inbox').description('list and answer what agents need from you');
  const answering = addAnswering.bind(null, inbox, log);

  inbox
    .command('ls', { isDefault: true })
    .description('list open approvals, plans, questions, dialogs, failed turns and tasks')
    .option('--json', 'print JSON')
    .action(async (options: JsonOption) => {
      const client = signedInClient(openHome());
      const [items, chatApprovals, live] = await Promise.all([
        openAsks(client),
        client.list('GET /v1/chat-approvals'),
        client.list('GET /v1/sessions', { query: { state: 'live' } }),
      ]);
      const unread = live.filter((session) => session.unread);
      print(options, { items, next: null, chatApprovals }, listOfAsks(items, chatApprovals, unread), log);
    });

  inbox
    .command('show')
    .description('print an ask in full: its command, diff, plan, error, options or screen')
    .argument('<ask>', ASK_HELP)
    .option('--json', 'print JSON')
    .action(async (given: string, options: JsonOption) => {
      const ask = await findAsk(signedInClient(openHome()), given);
      print(options, ask, 'chatId' in ask ? visible(describeApproval(ask)) : describeAsk(ask), log);
    });

  answering('allow', 'Allowed', allowing)
    .description("allow a tool call or a chat's action, or approve a plan")
    .option('--accept-edits', 'for a plan: also let the agent edit files without asking')
    .option('--session', 'also allow the like for the rest of the session, where the engine offers that');

  answering('deny [reason...]', 'Denied', ({ text }) => ({
    decision: 'deny',
    reason: text || undefined,
  })).description('deny a tool call, decline a question, or ask for changes to a plan');

  answering('retry', 'Retrying', retrying)
    .description('try a failed turn again')
    .option('--at-reset', 'wait until its limit resets');

  for (const command of [
    answering('answer [text...]', 'Answered', inWords)
      .description('answer with an option or your own words; for several questions, one quoted answer each')
      .option('--option <option>', 'choose this option, and send the text with it'),
    answering('done', 'Done', ({ options: { now } }) => ({ done: true, now })).description(
      'mark a task done, or dismiss a failed turn',
    ),
    answering('reject <reason...>', 'Rejected', ({ text, options: { now } }) => ({
      reject: text,
      now,
    })).description('turn a task down'),
  ]) {
    command.option('--now', 'for a task: tell the agent without waiting for its turn to end');
  }
}
