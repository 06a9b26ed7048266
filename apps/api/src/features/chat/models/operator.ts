import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { Failure } from '@farhand/protocol';
import { APICallError, jsonSchema, type LanguageModel, type ModelMessage, RetryError, streamText } from 'ai';
import type { ChatConfig } from '../../../platform/config.ts';
import { excerpt } from '../../../platform/wording.ts';
import { type ChatModel, type Exchange, type ModelAnswer, type StepRequest, toolsForModels } from './model.ts';

/** The SDK backs off, and honours Retry-After, for 408, 409, 429 and 5xx. */
const REQUEST_RETRIES = 2;
/** A local model may be loading for most of this. */
const SILENCE_LIMIT_MS = 120_000;
const STEP_LIMIT_MS = 600_000;
const MAX_REPLY_TOKENS = 4096;

globalThis.AI_SDK_LOG_WARNINGS = false;

/** Key and address are always given, since the SDK would otherwise take another program's from the environment. */
function languageModel({ provider, model, baseUrl, apiKey }: ChatConfig): LanguageModel {
  const baseURL = baseUrl ?? 'https://api.anthropic.com/v1';
  if (provider === 'anthropic') return createAnthropic({ baseURL, apiKey: apiKey ?? '' })(model);
  return createOpenAICompatible({ name: 'operator', baseURL, apiKey })(model);
}

function toMessages({ text, steps }: Exchange, isCurrent: boolean): ModelMessage[] {
  const messages: ModelMessage[] = [{ role: 'user', content: text }];
  for (const step of steps) {
    // A model's own ids may repeat from one turn to the next, or have come from another provider.
    const calls = step.calls.map((call) => ({
      ...call,
      toolCallId: (isCurrent && call.ref) || call.id,
      toolName: call.name,
    }));
    const content = [
      ...(step.text.trim() ? [{ type: 'text' as const, text: step.text }] : []),
      ...calls.map(({ toolCallId, toolName, input }) => ({ type: 'tool-call' as const, toolCallId, toolName, input })),
    ];
    if (content.length > 0) messages.push({ role: 'assistant', content });
    if (calls.length === 0) continue;
    const results = calls.map(({ toolCallId, toolName, output = 'It was not run.' }) => {
      return { type: 'tool-result' as const, toolCallId, toolName, output: { type: 'text' as const, value: output } };
    });
    messages.push({ role: 'tool', content: results });
  }
  // Some servers refuse a conversation in which the person speaks twice running, or straight after a tool.
  if (!isCurrent && messages.at(-1)?.role !== 'assistant')
    messages.push({ role: 'assistant', content: '(That turn ended here.)' });
  return messages;
}

function explain(thrown: unknown, { apiKey }: ChatConfig): Failure {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const message = String((error as Error | undefined)?.message ?? error);
  const said = excerpt(apiKey ? message.replaceAll(apiKey, '…') : message, 300);
  const status = APICallError.isInstance(error) ? (error.statusCode ?? 0) : 200;
  // The SDK has made all the retries that are due for a refused request; a stream that broke is ours to retry.
  if (status === 200) return new Failure('unavailable', `The model's reply broke off (${said}). Try again.`);
  const causes: Record<number, string> = {
    0: `Cannot reach the model (${said}). The operator should check FARHAND_CHAT_BASE_URL.`,
    401: 'The model refused the API key (401). The operator should check FARHAND_CHAT_API_KEY.',
    404: `The model was not found (404: ${said}). The operator should check FARHAND_CHAT_MODEL and FARHAND_CHAT_BASE_URL.`,
    429: `The model's rate limit was reached (429: ${said}). Wait a minute, then try again.`,
  };
  const other =
    status >= 500
      ? `The model is overloaded or down (${status}: ${said}). Try again shortly.`
      : `The model refused the request (${status}: ${said}).`;
  return new Failure('busy', causes[status] ?? other);
}

async function streamStep(config: ChatConfig, { system, history, onText, signal }: StepRequest): Promise<ModelAnswer> {
  const { fullStream } = streamText({
    model: languageModel(config),
    system,
    messages: history.flatMap((exchange, index) => toMessages(exchange, index === history.length - 1)),
    tools: Object.fromEntries(
      toolsForModels().map(({ name, description, inputSchema }) => [
        name,
        { description, inputSchema: jsonSchema(inputSchema) },
      ]),
    ),
    maxOutputTokens: MAX_REPLY_TOKENS,
    maxRetries: REQUEST_RETRIES,
    timeout: { chunkMs: SILENCE_LIMIT_MS, totalMs: STEP_LIMIT_MS },
    abortSignal: signal,
    // The error is also a part of the stream, where it is handled.
    onError: () => {},
  });
  const answer: ModelAnswer = { text: '', calls: [] };
  for await (const part of fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'finish' && part.rawFinishReason) return answer;
    if (part.type === 'tool-call') answer.calls.push({ ref: part.toolCallId, name: part.toolName, input: part.input });
    if (part.type !== 'text-delta') continue;
    answer.text += part.text;
    onText(part.text);
  }
  throw new Error('the stream ended early');
}

/** Anthropic, or any OpenAI-compatible server. */
export function operatorModel(config: ChatConfig): ChatModel {
  return {
    step: (request) => streamStep(config, request).catch((error: unknown) => Promise.reject(explain(error, config))),
  };
}
