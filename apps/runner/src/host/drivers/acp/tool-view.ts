// An ACP tool call, in the shapes of Farhand's events.
import type { ToolCallContent, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { FileDiff } from '@farhand/protocol';
import { asObject, asString, isObject, textOf } from '../../../transcripts/json.ts';
import type { Picture } from '../../acp-contract.ts';

const CONTEXT_LINES = 3;
const SUBJECTS = ['command', 'filePath', 'file_path', 'path', 'url', 'query', 'pattern', 'title'];
const VERBS = new Map([
  ['execute', 'Run'],
  ['search', 'Search for'],
  ...['Read', 'Edit', 'Delete', 'Move', 'Fetch'].map((verb): [string, string] => [verb.toLowerCase(), verb]),
]);

/** All that the agent has said of one call. Its first title is often the tool's name. */
export type ToolState = ToolCallUpdate & { firstTitle?: string };

export interface CallView {
  name: string;
  input: Record<string, unknown>;
}

/** An agent may send the whole file twice for a change of one line. */
function withoutUnchangedEnds({ path, oldText = null, newText }: FileDiff): FileDiff {
  if (oldText === null) return { path, oldText, newText };
  const [before, after] = [oldText.split('\n'), newText.split('\n')];
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const middle = (lines: string[]): string =>
    lines.slice(Math.max(0, head - CONTEXT_LINES), lines.length - Math.max(0, tail - CONTEXT_LINES)).join('\n');
  return { path, oldText: middle(before), newText: middle(after) };
}

export function diffsIn(content: ToolCallContent[] | null | undefined): FileDiff[] {
  return (content ?? []).flatMap((part) => (part.type === 'diff' ? withoutUnchangedEnds(part as FileDiff) : []));
}

function blocksIn({ content }: ToolState): Record<string, unknown>[] {
  // An embedded file has its text one level down.
  const blocks = (content ?? []).flatMap((part) => (part.type === 'content' ? part.content : []));
  return blocks.map((block) => (block.type === 'resource' ? block.resource : block));
}

export function callView(state: ToolState): CallView {
  const { kind, title, rawInput } = state;
  const name = (kind !== 'other' && kind) || state.name || state.firstTitle || title || 'tool';
  const diffs = diffsIn(state.content);
  if (diffs.length > 0 && kind === 'edit') return { name, input: { diffs } };
  const raw = isObject(rawInput) || rawInput == null ? asObject(rawInput) : { input: rawInput };
  const hasRaw = Object.keys(raw).length > 0;
  // Before a call has run, its content describes it.
  const description = (state.status ?? 'pending') === 'pending' && !hasRaw && textOf(blocksIn(state));
  const named = kind === 'execute' ? { command: title } : !hasRaw && title !== name && { title };
  return { name, input: { ...named, ...raw, ...(description && { description }), ...(diffs.length > 0 && { diffs }) } };
}

export function resultView(state: ToolState): { output: string; pictures?: Picture[] } {
  const [blocks, { rawOutput }] = [blocksIn(state), state];
  const pictures = blocks.filter(({ type }) => type === 'image') as unknown as Picture[];
  const raw = rawOutput == null || typeof rawOutput === 'string' ? asString(rawOutput) : JSON.stringify(rawOutput);
  return { output: textOf(blocks) || raw, ...(pictures.length > 0 && { pictures }) };
}

/** Such as "Run npm test". A path inside `cwd` is shortened, and a command never. */
export function describeCall({ name, input }: { name: string; input: unknown }, cwd?: string): string {
  const fields = asObject(input);
  const paths = Array.isArray(fields.diffs) ? fields.diffs.map((diff) => asString(asObject(diff).path)) : [];
  const subjects = paths.length > 0 ? paths : SUBJECTS.flatMap((field) => asString(fields[field]) || []).slice(0, 1);
  const short = (subject: string): string =>
    !fields.command && cwd && subject.startsWith(`${cwd}/`) ? subject.slice(cwd.length + 1) : subject;
  return subjects.length > 0 ? `${VERBS.get(name) ?? name} ${subjects.map(short).join(', ')}` : `Use ${name}`;
}
