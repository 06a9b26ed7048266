import { REPLY_USAGE, type Turn, type Wire } from '../script.ts';

interface Body {
  model: string;
  stream_options?: { include_usage?: boolean };
  messages: { role: Turn['role'] | 'system'; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
}

const FINISH_REASONS = { max_tokens: 'length', refusal: 'content_filter' };

const textOf = (content: Body['messages'][number]['content']): string =>
  Array.isArray(content) ? content.map(({ text }) => text ?? '').join('\n') : (content ?? '');

/** OpenAI's Chat Completions API, which Ollama and most other servers speak. */
export const chatCompletionsWire: Wire<Body> = {
  route: /^\/v1\/chat\/completions$/,
  turns: (body) =>
    body.messages.flatMap(({ role, content }) => (role === 'system' ? [] : [{ role, text: textOf(content) }])),
  tools: (body) => (body.tools ?? []).map((tool) => tool.function.name),
  housekeeping: ({ messages: [first] }) =>
    first && textOf(first.content).startsWith('You are a title generator') ? { text: 'A title' } : undefined,
  frames({ text = '', thinking, signature, toolCalls = [], ending, promptTokens }, id, body) {
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      id: `chatcmpl-${id}`,
      object: 'chat.completion.chunk',
      model: body.model,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const calls = toolCalls.map((call, index) => ({
      index,
      id: call.id ?? `call_${id}_${index}`,
      type: 'function',
      function: { name: call.name, arguments: call.json ?? JSON.stringify(call.input) },
      ...(signature && index === 0 && { extra_content: { google: { thought_signature: signature } } }),
    }));
    const usage = {
      prompt_tokens: promptTokens ?? REPLY_USAGE.input + REPLY_USAGE.cacheRead,
      prompt_tokens_details: { cached_tokens: REPLY_USAGE.cacheRead },
      completion_tokens: REPLY_USAGE.output,
    };
    const isCounted = body.stream_options?.include_usage || promptTokens !== undefined;
    return [
      ...(thinking ? [chunk({ role: 'assistant', reasoning_content: thinking })] : []),
      chunk({ role: 'assistant', content: text }),
      ...calls.map((call) => chunk({ tool_calls: [call] })),
      chunk({}, ending ? FINISH_REASONS[ending] : calls.length > 0 ? 'tool_calls' : 'stop'),
      ...(isCounted ? [{ ...chunk({}), choices: [], usage }] : []),
    ];
  },
};
