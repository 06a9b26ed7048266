import type { TimelineEvent } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { followTimeline, type Reader } from '../client/follow.ts';
import { preferAgentToRead } from '../client/prefer-agent.ts';
import { findExisting, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import { readStored } from '../logs/read-timeline.ts';
import { TimelineText } from '../logs/timeline-text.ts';
import { markSeen } from '../sessions/seen.ts';
import { type JsonOption, oneLine, toJson } from '../terminal/print.ts';
import { writeOut } from '../terminal/streams.ts';

type Options = JsonOption & { follow?: boolean; exact?: boolean };

async function printLogs(target: string, { follow, json, exact }: Options): Promise<void> {
  const client = signedInClient(openHome());
  const { id, state, connectivity, runnerName } = await findExisting(client, target, 'latest', {
    exact,
    onBranch: preferAgentToRead,
  });
  if (state !== 'ended' && connectivity !== 'online')
    console.error(oneLine(`The runner on ${runnerName} is ${connectivity}, so this may be behind.`));

  const text = new TimelineText();
  const render = (event: TimelineEvent): string => (json ? `${toJson(event)}\n` : text.render(event));
  let hasEnded = state === 'ended';
  const write: Reader = (events) => {
    hasEnded ||= events.some(({ type }) => type === 'session.ended');
    return writeOut(events.map(render).join(''));
  };
  const last = await readStored(client, id, write);
  if (last === undefined) return;
  await markSeen(client, id);
  if (!follow || hasEnded) return void (await writeOut(text.catchUp() + text.endLine()));
  await writeOut(text.catchUp());
  const reader: Reader = async (events) => (await write(events)) && (await writeOut(text.catchUp())) && !hasEnded;
  await followTimeline(client, { owner: 'sessions', id, after: last, reader, warn: console.error });
}

export function logsCommand(program: Command): void {
  program
    .command('logs')
    .description("print a session's timeline: prompts, replies, tool calls, and how each turn ended")
    .argument('<target>', TARGET_HELP)
    .option('-f, --follow', 'go on printing until the session ends')
    .option('--exact', 'for an id: that very session, and not the one that resumed it')
    .option('--json', 'print each event as a line of JSON')
    .action(printLogs);
}
