import { diffLines, diffsOf, type EventBody, type EventData, type NewEvent, spellOut } from '@farhand/protocol';
import type { WholeTranscript } from '@farhand/runner/transcripts';
import { oneLine } from '../terminal/print.ts';

const PREVIEW_LINES = 6;
const PREVIEW_COLUMNS = 200;
// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes start with an escape
const COLOUR = /\x1b\[[\d;]*m/g;
/** What a terminal would act on, and the marks that reorder the text around them. */
const CONTROL = /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu;

export type Labelled = [label: string, text: string];

function escapeControls(text: string): string {
  return text.replace(COLOUR, '').replaceAll('\r\n', '\n').replace(CONTROL, spellOut);
}

function clip(line: string): string {
  return line.length > PREVIEW_COLUMNS ? `${line.slice(0, PREVIEW_COLUMNS).replace(/\p{Surrogate}$/u, '')}…` : line;
}

export function preview(text: string): string {
  const lines = text.trimEnd().split('\n');
  const hidden = lines.length - PREVIEW_LINES;
  const shown = hidden > 1 ? [...lines.slice(0, PREVIEW_LINES), `… ${hidden} more lines`] : lines;
  return shown.map(clip).join('\n') || '(no output)';
}

function previewOfDiffs(holder: unknown): string {
  return diffsOf(holder)
    .map(
      (diff) =>
        `\n${preview(
          diffLines(diff)
            .filter((line) => !line.startsWith(' '))
            .join('\n'),
        )}`,
    )
    .join('');
}

function describeCall({ name, input }: EventData<'tool.call'>): string {
  const diffs = previewOfDiffs(input);
  if (diffs && Object.keys(Object(input)).length === 1) return name + diffs;
  return `${name} ${preview(typeof input === 'string' ? input : JSON.stringify(input ?? {}))}`;
}

export function labelled({ type, data }: EventBody): Labelled | undefined {
  switch (type) {
    case 'user.message':
      return [data.agentId ? 'Task' : 'You', data.text];
    case 'assistant.message':
      return ['Agent', data.text];
    case 'assistant.thinking':
      return ['Thinking', data.text];
    case 'tool.call':
      return ['Tool', describeCall(data)];
    case 'tool.result':
      return [data.isError ? 'Failed' : 'Result', preview(data.output) + previewOfDiffs(data)];
    case 'command.output':
      return [data.isError ? 'Failed' : 'Output', data.text];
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
export function layOut({ type, data, at }: EventBody & { at: string }, entry: Labelled | undefined): string {
  if (!entry) return '';
  const [label, text] = entry;
  const margin = 'agentId' in data ? '  | ' : '';
  const body = escapeControls(text)
    .trimEnd()
    .replaceAll('\n', `\n${margin}${' '.repeat(10)}`);
  const line = `${margin}${label.padEnd(10)}${body}\n`;
  if (type !== 'user.message' || data.agentId) return line;
  const sender = data.sender ? `, from ${oneLine(data.sender.name)}` : '';
  return `\n${at.slice(0, 19).replace('T', ' ')} UTC${sender}\n${line}`;
}

export function renderEvent(event: NewEvent): string {
  return layOut(event, labelled(event));
}

export function renderTotals({ usage, skipped }: Pick<WholeTranscript, 'usage' | 'skipped'>): string {
  const count = (value: number): string => value.toLocaleString('en-US');
  const cache = `${count(usage.cacheRead)} cache read, ${count(usage.cacheWrite)} cache write`;
  const note = skipped > 0 ? `Lines skipped as broken, too long or of an unknown kind: ${count(skipped)}\n` : '';
  return `\nTokens: ${count(usage.input)} input, ${count(usage.output)} output, ${cache}\n${note}`;
}
