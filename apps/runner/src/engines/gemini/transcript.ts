import { agentText, type ParsedEvent, remember, type TranscriptFormat, todoAt } from '../../transcripts/format.ts';
import { asCount, asId, asObject, asObjects, asString, digest, type Json, textOf } from '../../transcripts/json.ts';
import type { NamePictures } from '../../transcripts/pictures.ts';
import { chatsLike } from './chats.ts';
import { readPrompt } from './transcript-prompts.ts';
import { findSubagents } from './transcript-subagents.ts';
import { CANCELLED, type TurnState, turnSigns } from './transcript-turns.ts';

/** A message is written again at each change, which happens only while it is the newest or nearly so. */
const MAX_REMEMBERED = 128;
/** What Gemini has the model say to the summary with which it compresses a chat. */
const SUMMARY_TAKEN = 'Got it. Thanks for the additional context!';
const MESSAGE_TYPES = ['user', 'gemini', 'info', 'warning', 'error'];

interface GeminiState extends TurnState {
  /** Digests of the ids of the latest events. An older one that comes again has the same key as before. */
  seen: string[];
  /** Earlier messages are being written again under new ids, as after compression. A `$patch` ends that. */
  copying: boolean;
}

function named(id: string, parsed: ParsedEvent[]): ParsedEvent[] {
  return parsed.map((parsedEvent, index) => ({ ...parsedEvent, id: `${id}:${index}` }));
}

function readTodos({ id, name, status, args }: Json): ParsedEvent[] {
  if (name !== 'write_todos' || status !== 'success') return [];
  const items = asObjects(asObject(args).todos)
    .filter((todo) => todo.status !== 'cancelled')
    .map((todo, index) => todoAt(index, todo.description, todo.status));
  return [{ event: { type: 'todos.changed', data: { callId: asId(id), whole: true, items } } }];
}

function readCall(call: Json, name: NamePictures): ParsedEvent[] {
  const callId = asId(call.id);
  const made: ParsedEvent = {
    event: { type: 'tool.call', data: { callId, name: asString(call.name), input: call.args ?? {} } },
  };
  if (!['success', 'error', 'cancelled'].includes(asString(call.status))) return [made];

  const responses = asObjects(call.result).map((part) => asObject(asObject(part.functionResponse).response));
  const text = responses.map(({ output, error }) => asString(output ?? error)).join('\n') || textOf(call.result);
  const output = (text || asString(call.resultDisplay)).replace(
    /^<untrusted_context>\n([\s\S]*)\n<\/untrusted_context>$/,
    '$1',
  );
  const isError = call.status !== 'success' || /^Exit Code: [1-9]/m.test(output.slice(-200));
  const results: ParsedEvent[] = [
    { event: { type: 'tool.result', data: { callId, output, isError, ...name(call.result) } } },
    ...readTodos(call),
  ];
  return [made, ...results.map((result) => ({ ...result, time: call.timestamp }))];
}

/** Gemini counts cached tokens inside its input figure, and thoughts outside its output figure. */
function readUsage(message: Json, replyId: string): ParsedEvent[] {
  const { input, output, cached, thoughts } = asObject(message.tokens);
  const tokens = {
    input: asCount(asCount(input) - asCount(cached)),
    output: asCount(output) + asCount(thoughts),
    cacheRead: asCount(cached),
    cacheWrite: 0,
  };
  if (!Object.values(tokens).some(Boolean)) return [];
  const model = asId(message.model);
  const data = { ...tokens, replyId, ...(model && { model }) };
  return [{ id: `usage:${Object.values(tokens).join()}`, event: { type: 'usage', data } }];
}

/** Gemini writes some replies itself, to keep the history in the shape that the API wants. */
function isMadeUp({ type, model, content }: Json): boolean {
  return type === 'gemini' && !model && Array.isArray(content);
}

function readReply(message: Json, id: string, name: NamePictures): ParsedEvent[] {
  if (isMadeUp(message)) return readUsage(message, id);
  const thoughts = asObjects(message.thoughts).flatMap(({ subject, description }) =>
    agentText('assistant.thinking', `${asString(subject)}\n${asString(description)}`.trim()),
  );
  const { content } = message;
  const text = textOf(Array.isArray(content) ? asObjects(content).filter((part) => !part.thought) : content);
  return [
    ...named('thought', thoughts),
    ...named('text', agentText('assistant.message', text)),
    ...asObjects(message.toolCalls).flatMap((call, index) => named(`call${index}`, readCall(call, name))),
    ...readUsage(message, id),
  ];
}

function readNotice({ type, content }: Json): ParsedEvent[] {
  if (type === 'error') return agentText('agent.error', textOf(content));
  return CANCELLED.test(textOf(content)) ? [{ event: { type: 'turn.interrupted', data: {} } }] : [];
}

function isMessage(entry: Json): boolean {
  return asId(entry.id) !== '' && MESSAGE_TYPES.includes(asString(entry.type)) && 'content' in entry;
}

function readMessage(message: Json, state: Partial<GeminiState>, name: NamePictures): ParsedEvent[] {
  const [id, text] = [asId(message.id), textOf(message.content)];
  if (isMadeUp(message) && text === SUMMARY_TAKEN && !state.copying) {
    state.copying = true;
    return [{ id: `${id}:compacted`, event: { type: 'conversation.compacted', data: {} } }];
  }
  if (message.type === 'user' && state.seen && text.startsWith('<session_context>')) state.copying = true;
  if (message.model) state.copying = undefined;
  if (state.copying) return [];
  const read = message.type === 'user' ? readPrompt : readNotice;
  const parsed = message.type === 'gemini' ? readReply(message, id, name) : named('text', read(message, name));
  return parsed
    .map((parsedEvent) => ({
      ...parsedEvent,
      id: `${id}:${parsedEvent.id}`,
      time: parsedEvent.time ?? message.timestamp,
    }))
    .filter((parsedEvent) => {
      const mark = digest(parsedEvent.id);
      if (state.seen?.includes(mark)) return false;
      state.seen = remember(state.seen, mark, MAX_REMEMBERED);
      return true;
    });
}

/** `$patch` and `$rewindTo` edit what the model will be sent next. A timeline keeps what happened, so they add nothing. */
function isOperation(entry: Json): boolean {
  return '$set' in entry || '$patch' in entry || '$rewindTo' in entry;
}

function isHeader(entry: Json): boolean {
  return 'sessionId' in entry && 'projectHash' in entry;
}

export const geminiTranscript: TranscriptFormat<GeminiState> = {
  engine: 'gemini',

  // The file that a resume writes may have no header.
  recognises: (entry) =>
    isHeader(entry) ||
    'lastUpdated' in asObject(entry.$set) ||
    (isMessage(entry) && 'timestamp' in entry && (entry.type === 'gemini' || entry.type === 'user')),

  read(entry, state, name) {
    if (isMessage(entry)) return readMessage(entry, state, name);
    if (!isHeader(entry) && !isOperation(entry)) return undefined;
    if ('$patch' in entry || '$rewindTo' in entry) state.copying = undefined;
    // The old single document is a header that holds every message.
    const messages = asObjects(entry.messages ?? asObject(entry.$set).messages).filter(isMessage);
    return messages.flatMap((message) => readMessage(message, state, name));
  },

  signs: turnSigns,
  subagents: findSubagents,
  siblings: chatsLike,
};
