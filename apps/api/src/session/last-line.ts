import { diffsOf, maskSecrets, type NewEvent, storable } from '@farhand/protocol';
import { excerpt } from '../platform/wording.ts';

const LINE_CHARACTERS = 240;
const HAS_WORDS = /[\p{L}\p{N}]/u;
const MARKDOWN_SPAN = /(`|\*\*)(.+?)\1/g;
/** A shell's prompt says nothing of the work. */
const PROMPT = /([$#>❯]|\s%)$/;

function lastOf(lines: string[]): string | undefined {
  const line = lines.findLast((each) => HAS_WORDS.test(each));
  return line && excerpt(line.replace(/\s+/g, ' ').trim(), LINE_CHARACTERS);
}

/** What an event shows of an agent's progress, if anything. */
function lastLineOf({ type, data }: NewEvent): string | undefined {
  if ('agentId' in data && data.agentId) return undefined;
  if (type === 'assistant.message') return lastOf(data.text.split('\n'))?.replace(MARKDOWN_SPAN, '$2');
  if (type === 'agent.error') return lastOf(data.text.split('\n'));
  if (type === 'setup.started') return lastOf([`Setting up: ${data.command}`]);
  if (type === 'setup.finished') return data.exitCode === 0 ? 'Set up.' : `Setup failed with code ${data.exitCode}.`;
  if (type !== 'tool.call') return undefined;
  const subject =
    diffsOf(data.input)[0]?.path ?? Object.values(data.input ?? {}).find((value) => typeof value === 'string') ?? '';
  return lastOf([`${data.name} ${subject}`]);
}

export function latestLineOf(events: NewEvent[]): string | undefined {
  for (const event of events.toReversed()) {
    const line = lastLineOf(event);
    if (line) return storable(line);
  }
  return undefined;
}

/** For an engine that keeps no record. */
export function lastLineOnScreen(text: string): string | undefined {
  return lastOf(
    maskSecrets(text)
      .split('\n')
      .filter((line) => !PROMPT.test(line.trimEnd())),
  );
}
