// Most of Codex's models call their tools from JavaScript. A timeline shows those calls, and not the script.
import { type ParsedEvent, remember } from '../../transcripts/format.ts';
import { asId, asObject, asString, type Json, textOf } from '../../transcripts/json.ts';
import type { NamePictures } from '../../transcripts/pictures.ts';
import { type PictureState, readScriptPictures } from './transcript-pictures.ts';

/** Scripts can run side by side, but few do. */
const MAX_SCRIPTS = 16;
const SCRIPT_TOOLS = ['exec', 'wait'];
const FAILED = /^Script failed\n(?:.*\n)*?Output:\n+/;

export interface CodeModeState {
  /** The ids of the latest calls that run a script, or wait for one. */
  scripts: string[];
}

function callAndResult(
  callId: string,
  name: string,
  input: unknown,
  output: string,
  isError: boolean,
  named?: ReturnType<NamePictures>,
): ParsedEvent[] {
  return [
    { event: { type: 'tool.call', data: { callId, name, input } } },
    { event: { type: 'tool.result', data: { callId, output, isError, ...named } } },
  ];
}

/** Undefined for an item that is no script's call or output. A script shows only if it fails. */
export function readScript(
  payload: Json,
  state: Partial<CodeModeState & PictureState>,
  name: NamePictures,
): ParsedEvent[] | undefined {
  const callId = asId(payload.call_id);
  if (SCRIPT_TOOLS.includes(asString(payload.name)) && /^(?:functions)?$/.test(asString(payload.namespace))) {
    // Version 1 of its subagents had a `wait` too.
    if (payload.name === 'wait' && !asString(payload.arguments).includes('cell_id')) return undefined;
    state.scripts = remember(state.scripts, callId, MAX_SCRIPTS);
    return [];
  }
  if (!asString(payload.type).endsWith('_output') || !state.scripts?.includes(callId)) return undefined;
  const output = textOf(payload.output);
  const failure = FAILED.test(output) ? callAndResult(callId, 'exec', {}, output.replace(FAILED, ''), true) : [];
  return [...failure, ...readScriptPictures(payload, state, name)];
}

function signed(sign: string, content: unknown): string {
  return asString(content).replace(/\n$/, '').replace(/^/gm, sign);
}

/** In the form that the model writes when it calls `apply_patch` itself. */
function patchOf(changes: Json): string {
  const files = Object.entries(changes).map(([path, change]) => {
    const { type, content, unified_diff, move_path } = asObject(change);
    if (type === 'add') return `*** Add File: ${path}\n${signed('+', content)}`;
    if (type === 'delete') return `*** Delete File: ${path}\n${signed('-', content)}`;
    const hunks = asString(unified_diff)
      .replace(/^@@.*?@@/gm, '@@')
      .replace(/\n$/, '');
    return `*** Update File: ${path}\n${move_path ? `*** Move to: ${move_path}\n` : ''}${hunks}`;
  });
  return ['*** Begin Patch', ...files, '*** End Patch'].join('\n');
}

/** A call that a script made. Any other call is read from what the model itself wrote. */
export function readScriptedCall(item: Json, name: NamePictures): ParsedEvent[] {
  const [callId, failed] = [asId(item.id), item.status !== undefined && item.status !== 'completed'];
  if (!callId.startsWith('exec-')) return [];
  switch (item.type) {
    case 'CommandExecution': {
      const ending = item.status === 'declined' ? 'It was not allowed.' : `Exit code: ${item.exit_code}`;
      const output = [asString(item.aggregated_output).trimEnd(), failed && ending].filter(Boolean).join('\n');
      return callAndResult(callId, 'exec_command', { cmd: asString([item.command].flat().at(-1)) }, output, failed);
    }
    case 'FileChange': {
      const output = asString(item.stdout) + asString(item.stderr);
      return callAndResult(callId, 'apply_patch', patchOf(asObject(item.changes)), output, failed);
    }
    case 'McpToolCall': {
      const { content, isError } = asObject(item.result);
      const output = textOf(content) || asString(asObject(item.error).message);
      return callAndResult(
        callId,
        asString(item.tool),
        item.arguments ?? {},
        output,
        failed || isError === true,
        name(content),
      );
    }
    case 'ImageView':
      return callAndResult(callId, 'view_image', { path: item.path }, '[image]', failed);
    default:
      return [];
  }
}
