import { type AskAnswer, Failure, type InboxAsk, MAX_MESSAGE_BYTES, maskSecrets, TaskKind } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { openHome } from '../home.ts';
import { findAsk, openAsks } from '../inbox/find.ts';
import { refuseAgentsAnswer } from '../inbox/own-session.ts';
import { describeAsk, listOfAsks, visible } from '../inbox/render.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { valueOrStdin } from '../terminal/stdin.ts';

const ASK_HELP = "its id, the 8 characters that the list shows, or a task's number (3 or '#3')";

type Options = JsonOption & { session?: boolean; now?: boolean; sendSecret?: boolean; option?: string };
type Reply = { ask: InboxAsk; words: string[]; text: string; options: Options };

function inWords({ ask: { detail }, words, text, options: { now, option } }: Reply): AskAnswer {
  if (option !== undefined) return text ? { option, text, now } : { option, now };
  if (!text) throw new Failure('invalid_request', 'Give the answer in words, or choose with --option.');
  const { questions = [], options = [] } = detail;
  if (questions.length > 1) return { answers: words };
  const labels = [...options, ...questions.flatMap((question) => question.options.map(({ label }) => label))];
  const isOption = labels.some((label) => label.trim().toLowerCase() === text.toLowerCase());
  return isOption ? { option: text, now } : { text, now };
}

/** What becomes of a task's answer that the agent does not have yet. */
function whatNext({ kind, delivery, sessionEnded, repoName }: InboxAsk): string[] {
  if (!TaskKind.safeParse(kind).success || delivery?.state === 'delivered') return [];
  if (sessionEnded) return [`Its session has ended, so the answer waits for the next session in ${repoName}.`];
  return ['The agent hears of it as soon as it can take a message.'];
}

/** Adds a subcommand that gives the answer which `compose` makes. */
function answering(inbox: Command, usage: string, outcome: string, compose: (reply: Reply) => AskAnswer): Command {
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
    const answer = compose({ ask, words, text, options });
    await refuseAgentsAnswer(client, ask, answer);
    const answered = await client.call('POST /v1/asks/{id}/answer', { id: ask.id, body: answer });
    print(options, answered, [`${outcome}: ${visible(ask.title)}`, ...whatNext(answered)].map(oneLine).join('\n'));
  });
}

export function inboxCommand(program: Command): void {
  const inbox = program.command('inbox').description('list and answer what agents need from you');

  inbox
    .command('ls', { isDefault: true })
    .description('list open approvals, questions, dialogs and tasks')
    .option('--json', 'print JSON')
    .action(async (options: JsonOption) => {
      const items = await openAsks(signedInClient(openHome()));
      print(options, { items, next: null }, listOfAsks(items));
    });

  inbox
    .command('show')
    .description('print an ask in full: its command, diff, options or screen')
    .argument('<ask>', ASK_HELP)
    .option('--json', 'print JSON')
    .action(async (given: string, options: JsonOption) => {
      const ask = await findAsk(signedInClient(openHome()), given);
      print(options, ask, describeAsk(ask));
    });

  answering(inbox, 'allow', 'Allowed', ({ options }) => ({
    decision: 'allow',
    scope: options.session ? 'session' : 'once',
  }))
    .description('allow a tool call')
    .option('--session', 'also allow the like for the rest of the session, where the engine offers that');

  answering(inbox, 'deny [reason...]', 'Denied', ({ text }) => ({
    decision: 'deny',
    reason: text || undefined,
  })).description('deny a tool call, or decline a question');

  for (const command of [
    answering(inbox, 'answer [text...]', 'Answered', inWords)
      .description('answer with an option or your own words; for several questions, one quoted answer each')
      .option('--option <option>', 'choose this option, and send the text with it'),
    answering(inbox, 'done', 'Done', ({ options: { now } }) => ({ done: true, now })).description('mark a task done'),
    answering(inbox, 'reject <reason...>', 'Rejected', ({ text, options: { now } }) => ({
      reject: text,
      now,
    })).description('turn a task down'),
  ]) {
    command.option('--now', 'for a task: tell the agent without waiting for its turn to end');
  }
}
