import { stripVTControlCharacters } from 'node:util';
import type { Session, TimelineEvent } from '@farhand/protocol';

/** Whoever prints the file in a terminal must not be sent commands. */
function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '');
}

function backticksOver(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** Even prose is fenced: in a quotation, its HTML could close the block, and its images would load. */
function fenced(given: string, language = 'text'): string {
  const text = printable(given).trimEnd();
  const fence = backticksOver(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function inline(given: string): string {
  const text = printable(given).replace(/\s+/g, ' ').trim() || ' ';
  const ticks = backticksOver(text, 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : ticks + text + ticks;
}

function sectionOf({ type, data }: TimelineEvent): [heading: string, body?: string] | undefined {
  switch (type) {
    case 'user.message':
      return [data.sender ? `Prompt from ${inline(data.sender.name)}` : 'Prompt', fenced(data.text)];
    case 'assistant.message':
      return ['Reply', fenced(data.text, 'markdown')];
    case 'assistant.thinking':
      return ['Thinking', fenced(data.text)];
    case 'tool.call':
      return [`Tool call ${inline(data.name)}`, fenced(JSON.stringify(data.input ?? null, null, 2), 'json')];
    case 'tool.result':
      return [data.isError ? 'Tool error' : 'Tool result', fenced(data.output)];
    case 'agent.error':
      return ['Error', fenced(data.text)];
    case 'notice':
      return ['Notice', fenced(data.text)];
    case 'ask.state':
      return [`Ask (${data.kind}, ${data.state})`, fenced(data.title)];
    case 'message.state':
      if (data.state !== 'returned' && data.state !== 'unconfirmed') return undefined;
      return [`Message ${data.state}`, data.reason && fenced(data.reason)];
    case 'setup.finished':
      return [`Setup ${inline(data.command)} (exit code ${data.exitCode})`, fenced(data.output)];
    case 'session.started':
      return [`Started (${data.continuity})`];
    case 'session.ended':
      return [`Ended (${data.reason})`, data.detail && fenced(data.detail)];
    case 'conversation.changed':
      return data.from ? [`Conversation changed (${inline(data.cause)})`] : undefined;
    case 'conversation.compacted':
      return ['Conversation compacted'];
    case 'turn.interrupted':
      return ['Interrupted'];
    default:
      return undefined;
  }
}

export async function* toMarkdown(session: Session, events: AsyncIterable<TimelineEvent>): AsyncGenerator<string> {
  const { id, title, engine, repoName, runnerName } = session;
  yield `# Session ${inline(title ?? id)}\n\n${inline(engine)} in ${inline(repoName)} on ${inline(runnerName)}, id ${id}. Times are in UTC.\n`;
  for await (const event of events) {
    const [heading, body] = sectionOf(event) ?? [];
    if (!heading) continue;
    const { agentId, imported, truncated } = event.data as Record<string, unknown>;
    const notes = [agentId && 'subagent', imported && 'earlier history', truncated && 'cut short'];
    const line = [heading, ...notes, event.at.slice(0, 19).replace('T', ' ')].filter(Boolean).join(' · ');
    yield `\n## ${line}\n${body ? `\n${body}\n` : ''}`;
  }
}
