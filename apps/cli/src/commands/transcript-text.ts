import type { NewEvent } from '@farhand/protocol';
import type { WholeTranscript } from '@farhand/runner/transcripts';

const PREVIEW_LINES = 6;
const PREVIEW_COLUMNS = 200;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with an escape
const COLOUR = /\x1b\[[\d;]*m/g;
/** What a terminal would act on, and the marks that reorder the text around them. */
const CONTROL = /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu;

function escapeControls(text: string): string {
  const spell = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(COLOUR, '').replaceAll('\r\n', '\n').replace(CONTROL, spell);
}

function clip(line: string): string {
  return line.length > PREVIEW_COLUMNS ? `${line.slice(0, PREVIEW_COLUMNS).replace(/\p{Surrogate}$/u, '')}…` : line;
}

function preview(text: string): string {
  const lines = text.trimEnd().split('\n');
  const hidden = lines.length - PREVIEW_LINES;
  const shown = hidden > 1 ? [...lines.slice(0, PREVIEW_LINES), `… ${hidden} more lines`] : lines;
  return shown.map(clip).join('\n') || '(no output)';
}

function labelled({ type, data }: NewEvent): [label: string, text: string] | undefined {
  switch (type) {
    case 'user.message':
      return [data.agentId ? 'Task' : 'You', data.text];
    case 'assistant.message':
      return ['Agent', data.text];
    case 'assistant.thinking':
      return ['Thinking', data.text];
    case 'tool.call':
      return [
        'Tool',
        `${data.name} ${preview(typeof data.input === 'string' ? data.input : JSON.stringify(data.input))}`,
      ];
    case 'tool.result':
      return [data.isError ? 'Failed' : 'Result', preview(data.output)];
    case 'agent.error':
      return ['Error', data.text];
    case 'turn.interrupted':
      return ['--', 'Interrupted'];
    case 'conversation.compacted':
      return ['--', 'Conversation compacted'];
    default:
      return undefined;
  }
}

/** Text stays to the right of the labels, so nothing that an agent writes can pass for a person's prompt. */
export function renderEvent(event: NewEvent): string {
  const [label, text] = labelled(event) ?? [];
  if (label === undefined || text === undefined) return '';
  const margin = 'agentId' in event.data ? '  | ' : '';
  const body = escapeControls(text)
    .trimEnd()
    .replaceAll('\n', `\n${margin}${' '.repeat(10)}`);
  const heading = label === 'You' ? `\n${event.at.slice(0, 19).replace('T', ' ')} UTC\n` : '';
  return `${heading}${margin}${label.padEnd(10)}${body}\n`;
}

export function renderTotals({ usage, skipped }: Pick<WholeTranscript, 'usage' | 'skipped'>): string {
  const count = (value: number): string => value.toLocaleString('en-US');
  const cache = `${count(usage.cacheRead)} cache read, ${count(usage.cacheWrite)} cache write`;
  const note = skipped > 0 ? `Lines skipped as broken, too long or of an unknown kind: ${count(skipped)}\n` : '';
  return `\nTokens: ${count(usage.input)} input, ${count(usage.output)} output, ${cache}\n${note}`;
}
