import { stripVTControlCharacters } from 'node:util';
import type { Session, TimelineEvent, Todo } from '@farhand/protocol';
import { describeRestore, describeTurnChanges, diffLines, diffsOf, maskSecrets } from '@farhand/protocol';
import { TodoLists } from '../../timeline/todos.ts';
import { withoutRepeats } from './repeats.ts';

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

function checklist(items: Todo[]): string {
  const lineOf = ({ id, text, status }: Todo): string =>
    `- [${status === 'completed' ? 'x' : ' '}] ${inline(text ?? `Item ${id}`)}${status === 'in_progress' ? ' (in progress)' : ''}`;
  return items.map(lineOf).join('\n');
}

/** `todos` have followed this event too. */
function sectionOf({ type, data }: TimelineEvent, todos: TodoLists): [heading: string, body?: string] | undefined {
  switch (type) {
    case 'user.message':
      return [data.sender ? `Prompt from ${inline(data.sender.name)}` : 'Prompt', fenced(data.text)];
    case 'assistant.message':
      return ['Reply', fenced(data.text, 'markdown')];
    case 'assistant.delta':
      return ['Unfinished reply', fenced(maskSecrets(data.text), 'markdown')];
    case 'assistant.thinking':
      return ['Thinking', fenced(data.text)];
    case 'tool.call':
      return [`Tool call ${inline(data.name)}`, fenced(JSON.stringify(data.input ?? null, null, 2), 'json')];
    case 'tool.result':
      return [
        data.isError ? 'Tool error' : 'Tool result',
        [fenced(data.output), ...diffsOf(data).map((diff) => fenced(diffLines(diff).join('\n'), 'diff'))].join('\n\n'),
      ];
    case 'command.output':
      return [data.isError ? 'Command error' : 'Command output', fenced(data.text)];
    case 'todos.changed':
      return ['Todo list', checklist(todos.of(data.agentId))];
    case 'agent.error':
      return ['Error', fenced(data.text)];
    case 'notice':
      return ['Notice', fenced(data.brief ? `${data.text}\n\n${data.brief}` : data.text)];
    case 'ask.state':
      // The turn's end has said that it failed.
      if (data.kind === 'error') return undefined;
      if (data.detail.plan && data.state === 'open') return ['Plan', fenced(data.detail.plan, 'markdown')];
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
    case 'folder.changed':
      return [`Moved to ${inline(data.cwd)}`];
    case 'turn.changes':
      if (!data.totals?.files) return undefined;
      return [inline(describeTurnChanges(data.totals, data.files))];
    case 'files.restored':
      return [inline(describeRestore(data))];
    case 'turn.ended':
      if (data.outcome === 'completed') return undefined;
      if (data.outcome === 'interrupted')
        return [data.takenBack ? 'Interrupted, and the prompt taken back' : 'Interrupted'];
      return [`Turn failed (${data.error?.kind ?? 'other'})`, data.error && fenced(data.error.text)];
    case 'turn.interrupted':
      return ['Interrupted'];
    default:
      return undefined;
  }
}

export async function* toMarkdown(session: Session, events: AsyncIterable<TimelineEvent>): AsyncGenerator<string> {
  const { id, title, engine, repoName, runnerName } = session;
  yield `# Session ${inline(title ?? id)}\n\n${inline(engine)} in ${inline(repoName)} on ${inline(runnerName)}, id ${id}. Times are in UTC.\n`;
  const todos = new TodoLists();
  /** Changes to one list that follow each other get one section, so it waits for what comes next. */
  let list: { agentId: unknown; section: string } | undefined;
  for await (const event of withoutRepeats(events)) {
    todos.follow(event);
    const [heading, body] = sectionOf(event, todos) ?? [];
    if (!heading) continue;
    const { agentId, imported, truncated } = event.data as Record<string, unknown>;
    const notes = [agentId && 'subagent', imported && 'earlier history', truncated && 'cut short'];
    const line = [heading, ...notes, event.at.slice(0, 19).replace('T', ' ')].filter(Boolean).join(' · ');
    const section = `\n## ${line}\n${body ? `\n${body}\n` : ''}`;
    const isList = event.type === 'todos.changed';
    if (list && !(isList && list.agentId === agentId)) yield list.section;
    list = isList ? { agentId, section } : undefined;
    if (!isList) yield section;
  }
  if (list) yield list.section;
}
