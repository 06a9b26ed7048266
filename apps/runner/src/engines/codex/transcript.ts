import { type EventBody, parseJson } from '@farhand/protocol';
import { agentText, type ParsedEvent, type TranscriptFormat, todoAt, userInput } from '../../transcripts/format.ts';
import { asCount, asId, asObject, asObjects, asString, isObject, type Json, textOf } from '../../transcripts/json.ts';
import type { NamePictures } from '../../transcripts/pictures.ts';
import { followTurn, type TurnState } from './transcript-blocked.ts';
import { type CodeModeState, readScript, readScriptedCall } from './transcript-code-mode.ts';
import { errorText } from './transcript-errors.ts';
import { codexHistory } from './transcript-history.ts';
import { notePromptPictures, type PictureState, placePictures } from './transcript-pictures.ts';
import { findCodexSubagents } from './transcript-subagents.ts';
import { readSigns, type SignState } from './transcript-turns.ts';
import { readReplyUsage, readRunningTotal, type UsageState } from './transcript-usage.ts';

/** Each tool words its own header. Only the top of the output is searched, since the rest is the command's. */
const FAILED = /^(?:Exit code:|Process exited with code) -?[1-9]/m;

/** Known, and never uploaded. */
const BOOKKEEPING = new Set(
  `dynamic_tools_updated inter_agent_communication inter_agent_communication_metadata retained_context
  security_risk_score world_state`.split(/\s+/),
);

function readToolResult(payload: Json, name: NamePictures): EventBody {
  const raw = textOf(payload.output);
  const wrapped = asObject(raw.startsWith('{"output":') && parseJson(raw));
  const header = raw.slice(0, 300).split('\nOutput:')[0] ?? '';
  const isError = FAILED.test(header) || Boolean(asObject(wrapped.metadata).exit_code);
  return {
    type: 'tool.result',
    data: { callId: asId(payload.call_id), output: asString(wrapped.output) || raw, isError, ...name(payload.output) },
  };
}

/** Only calls are taken from what the model saw. Its messages are mixed with injected context, and recorded again as events. */
function readResponseItem(payload: Json, name: NamePictures): ParsedEvent[] {
  const type = asString(payload.type);
  if (type.endsWith('_output')) return [{ event: readToolResult(payload, name) }];
  if (!type.endsWith('_call')) return [];

  const { arguments: json, input = payload.action ?? {} } = payload;
  const data = {
    callId: asId(payload.call_id) || asId(payload.id),
    name: asString(payload.name) || type.replace(/_call$/, ''),
    input: typeof json === 'string' ? (parseJson(json) ?? json) : (json ?? input),
  };
  return [{ event: { type: 'tool.call', data } }, ...(data.name === 'update_plan' ? readTodos(data) : [])];
}

function readTodos({ callId, input }: { callId: string; input: unknown }): ParsedEvent[] {
  const items = asObjects(asObject(input).plan).map(({ step, status }, index) => todoAt(index, step, status));
  return [{ event: { type: 'todos.changed', data: { callId, whole: true, items } } }];
}

function readItem(item: Json, name: NamePictures): ParsedEvent[] {
  switch (item.type) {
    case 'UserMessage':
      return userInput('prompt', textOf(item.content));
    case 'AgentMessage':
      return agentText('assistant.message', textOf(item.content));
    case 'Plan':
      return agentText('assistant.message', asString(item.text));
    case 'Reasoning':
      return agentText('assistant.thinking', [item.summary_text].flat().map(asString).join('\n\n'));
    case 'CommandExecution':
      return item.source === 'user_shell' ? readShellCommand(item) : readScriptedCall(item, name);
    default:
      return readScriptedCall(item, name);
  }
}

function readShellCommand({ command, aggregated_output, exit_code }: Json): ParsedEvent[] {
  const data = { text: asString(aggregated_output).trimEnd(), ...(exit_code !== 0 && { isError: true }) };
  const typed = userInput('command', `!${asString([command].flat().at(-1))}`);
  return data.text || data.isError ? [...typed, { event: { type: 'command.output', data } }] : typed;
}

function readEvent(payload: Json, name: NamePictures): ParsedEvent[] {
  switch (payload.type) {
    case 'item_completed':
      return readItem(asObject(payload.item), name);
    case 'user_message':
      return userInput('prompt', asString(payload.message));
    case 'agent_message':
      return agentText('assistant.message', asString(payload.message));
    case 'agent_reasoning':
      return agentText('assistant.thinking', asString(payload.text));
    case 'error':
      return agentText('agent.error', asString(payload.message));
    case 'task_complete':
      return agentText('agent.error', errorText(asObject(payload.error)));
    case 'turn_aborted':
      return [{ event: { type: 'turn.interrupted', data: {} } }];
    default:
      return [];
  }
}

/** Ids come from the model's provider, and some reuse them, so an id is joined with the entry's position. */
function identify(entry: Json, payload: Json, parsed: ParsedEvent[]): ParsedEvent[] {
  const own = asId(asObject(payload.item).id) || asId(payload.call_id) || asId(payload.turn_id);
  const place = Number.isInteger(entry.ordinal) ? entry.ordinal : asId(entry.timestamp);
  return own
    ? parsed.map((parsedEvent) => ({ ...parsedEvent, id: `${own}@${place}:${parsedEvent.event.type}` }))
    : parsed;
}

interface CodexState extends UsageState, TurnState, SignState, CodeModeState, PictureState {
  /** A subagent's file may begin with a copy of its parent's conversation, which ends before this entry. */
  ownFrom: number;
}

export const codexTranscript: TranscriptFormat<CodexState> = {
  engine: 'codex',
  history: codexHistory,
  subagents: findCodexSubagents,
  signs: readSigns,

  recognises: ({ type, payload }) =>
    isObject(payload) && ['session_meta', 'response_item', 'event_msg', 'turn_context'].includes(asString(type)),

  read(entry, state, name) {
    const payload = asObject(entry.payload);
    if (asCount(entry.ordinal) < (state.ownFrom ?? 0)) return [];
    switch (entry.type) {
      case 'event_msg':
        return payload.type === 'token_count'
          ? readRunningTotal(entry, state)
          : identify(entry, payload, followTurn(payload, state) ?? placePictures(readEvent(payload, name), state));
      case 'response_item':
        state.replied ||= payload.role === 'assistant' || 'call_id' in payload;
        notePromptPictures(payload, state, name);
        return identify(entry, payload, readScript(payload, state, name) ?? readResponseItem(payload, name));
      case 'token_usage_record':
        return readReplyUsage(entry, state);
      case 'compacted':
        return [{ event: { type: 'conversation.compacted', data: {} } }];
      case 'session_meta':
        state.forked ??= isObject(payload.history_base);
        state.ownFrom ??= asCount(payload.subagent_history_start_ordinal) || undefined;
        return [];
      case 'turn_context':
        state.model = asId(payload.model);
        return [];
      default:
        return BOOKKEEPING.has(asString(entry.type)) ? [] : undefined;
    }
  },
};
