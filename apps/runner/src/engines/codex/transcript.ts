import { type EventBody, parseJson } from '@farhand/protocol';
import { agentText, type ParsedEvent, type TranscriptFormat, userInput } from '../../transcripts/format.ts';
import { asId, asObject, asString, isObject, type Json, textOf } from '../../transcripts/json.ts';
import { followTurn, type TurnState } from './transcript-blocked.ts';
import { errorText } from './transcript-errors.ts';
import { codexHistory } from './transcript-history.ts';
import { readSigns, type SignState } from './transcript-turns.ts';
import { readReplyUsage, readRunningTotal, type UsageState } from './transcript-usage.ts';

/** Each tool words its own header. Only the top of the output is searched, since the rest is the command's. */
const FAILED = /^(?:Exit code:|Process exited with code) -?[1-9]/m;

function readToolResult(payload: Json): EventBody {
  const raw = textOf(payload.output);
  const wrapped = asObject(raw.startsWith('{"output":') && parseJson(raw));
  const header = raw.slice(0, 300).split('\nOutput:')[0] ?? '';
  const isError = FAILED.test(header) || Boolean(asObject(wrapped.metadata).exit_code);
  return {
    type: 'tool.result',
    data: { callId: asId(payload.call_id), output: asString(wrapped.output) || raw, isError },
  };
}

/** Only calls are taken from what the model saw. Its messages are mixed with injected context, and recorded again as events. */
function readResponseItem(payload: Json): ParsedEvent[] {
  const type = asString(payload.type);
  if (type.endsWith('_output')) return [{ event: readToolResult(payload) }];
  if (!type.endsWith('_call')) return [];

  const { arguments: json, input = payload.action ?? {} } = payload;
  const data = {
    callId: asId(payload.call_id) || asId(payload.id),
    name: asString(payload.name) || type.replace(/_call$/, ''),
    input: typeof json === 'string' ? (parseJson(json) ?? json) : (json ?? input),
  };
  return [{ event: { type: 'tool.call', data } }];
}

function readItem(item: Json): ParsedEvent[] {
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
      return item.source === 'user_shell' ? userInput('command', `!${asString([item.command].flat().at(-1))}`) : [];
    default:
      return [];
  }
}

function readEvent(payload: Json): ParsedEvent[] {
  switch (payload.type) {
    case 'item_completed':
      return readItem(asObject(payload.item));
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

export const codexTranscript: TranscriptFormat<UsageState & TurnState & SignState> = {
  engine: 'codex',
  history: codexHistory,
  signs: readSigns,

  recognises: ({ type, payload }) =>
    isObject(payload) && ['session_meta', 'response_item', 'event_msg', 'turn_context'].includes(asString(type)),

  read(entry, state) {
    const payload = asObject(entry.payload);
    switch (entry.type) {
      case 'event_msg':
        return payload.type === 'token_count'
          ? readRunningTotal(entry, state)
          : identify(entry, payload, followTurn(payload, state) ?? readEvent(payload));
      case 'response_item':
        state.replied ||= payload.role === 'assistant' || 'call_id' in payload;
        return identify(entry, payload, readResponseItem(payload));
      case 'token_usage_record':
        return readReplyUsage(entry, state);
      case 'compacted':
        return [{ event: { type: 'conversation.compacted', data: {} } }];
      case 'session_meta':
        state.forked ??= isObject(payload.history_base);
        return [];
      case 'turn_context':
        state.model = asId(payload.model);
        return [];
      case 'world_state':
        return [];
      default:
        return undefined;
    }
  },
};
