// OpenCode's tool calls in the shapes of ACP.
import type { ToolCallContent, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import { asObjects, asString } from '../../transcripts/json.ts';
import type { PermissionAsked, ToolPart } from './server-events.ts';

const KINDS = new Map<string, ToolKind>([
  ['bash', 'execute'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['apply_patch', 'edit'],
  ['read', 'read'],
  ['grep', 'search'],
  ['glob', 'search'],
  ['webfetch', 'fetch'],
]);
const STATUSES = { pending: 'pending', running: 'in_progress', completed: 'completed', error: 'failed' } as const;

export function callOf({ callID, tool, state }: ToolPart): ToolCallUpdate {
  const text = state.output ?? state.error;
  return {
    toolCallId: callID,
    title: tool,
    kind: KINDS.get(tool) ?? 'other',
    status: STATUSES[state.status],
    rawInput: state.input,
    content: text === undefined ? undefined : [{ type: 'content', content: { type: 'text', text } }],
  };
}

/** The hunks of a unified diff, as the text before and after. */
function diffOf(path: string, patch: string): ToolCallContent {
  const lines = patch.slice(patch.search(/^@@|$(?![\s\S])/m)).split('\n');
  const side = (sign: string): string[] =>
    lines
      .slice(1)
      .flatMap((line) => (line[0] === '@' ? '…' : line[0] === ' ' || line[0] === sign ? line.slice(1) : []));
  const before = side('-');
  return { type: 'diff', path, oldText: before.length > 0 ? before.join('\n') : null, newText: side('+').join('\n') };
}

function diffsOf({ metadata }: PermissionAsked): ToolCallContent[] {
  const files = asObjects(metadata.files);
  if (files.length === 0) return [diffOf(asString(metadata.filepath), asString(metadata.diff))];
  return files.map(({ filePath, movePath, patch }) =>
    diffOf(movePath ? `${filePath} → ${movePath}` : asString(filePath), asString(patch)),
  );
}

/** A permission such as `external_directory` is not a tool's, and the call may ask again for its own. */
export function askedCall(asked: PermissionAsked, part: ToolPart | undefined): ToolCallUpdate {
  const { id, permission, patterns, metadata, tool } = asked;
  const toolCallId = tool?.callID ?? id;
  if (permission === 'external_directory')
    return {
      toolCallId,
      name: 'Use the outside folder',
      kind: 'other',
      rawInput: { path: patterns.join(', '), for: part?.state.input ?? metadata },
    };
  return {
    toolCallId,
    name: permission,
    kind: KINDS.get(permission) ?? 'other',
    rawInput: part?.state.input ?? metadata,
    content: permission === 'edit' ? diffsOf(asked) : [],
  };
}
