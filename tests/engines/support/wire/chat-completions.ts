import type { Turn, Wire } from '../script.ts';

interface Body {
  messages: { role: Turn['role'] | 'system'; content: string | null }[];
  tools?: { function: { name: string } }[];
}

/** OpenAI's Chat Completions API, which Ollama and most other servers speak. */
export const chatCompletionsWire: Wire<Body> = {
  route: /^\/v1\/chat\/completions$/,
  turns: (body) =>
    body.messages.flatMap(({ role, content }) => (role === 'system' ? [] : [{ role, text: content ?? '' }])),
  tools: (body) => (body.tools ?? []).map((tool) => tool.function.name),
  housekeeping: () => undefined,
  frames({ text = '', toolCalls = [] }, id) {
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      id: `chatcmpl-${id}`,
      object: 'chat.completion.chunk',
      model: 'scripted',
      choices: [{ index: 0, delta, finish_reason }],
    });
    const calls = toolCalls.map(({ name, input }, index) => ({
      index,
      id: `call_${id}_${index}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    return [
      chunk({ role: 'assistant', content: text }),
      ...calls.map((call) => chunk({ tool_calls: [call] })),
      chunk({}, calls.length > 0 ? 'tool_calls' : 'stop'),
    ];
  },
};
