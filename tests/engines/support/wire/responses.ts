import { REPLY_USAGE, type Turn, type Wire } from '../script.ts';

type Content = string | { text?: string }[];

interface Body {
  input: { type?: string; role?: string; content?: Content; output?: Content }[];
  tools?: { type: string; name?: string }[];
  text?: { format?: unknown };
}

function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('\n');
}

function turnsOf({ type = 'message', role, content, output }: Body['input'][number]): Turn[] {
  if (type.endsWith('_output')) return [{ role: 'tool', text: textOf(output) }];
  if (type.endsWith('_call')) return [{ role: 'assistant', text: '' }];
  return role === 'user' || role === 'assistant' ? [{ role, text: textOf(content) }] : [];
}

/** OpenAI's Responses API, as Codex uses it. */
export const responsesWire: Wire<Body> = {
  route: /^\/v1\/responses$/,
  turns: (body) => body.input.flatMap(turnsOf),
  tools: (body) => (body.tools ?? []).map((tool) => tool.name ?? tool.type),
  housekeeping: (body) => (body.text?.format ? { text: '{"title":"Scripted conversation"}' } : undefined),
  frames({ thinking, text, toolCalls = [] }, id) {
    const items = [
      ...(thinking ? [{ type: 'reasoning', id: `rs_${id}`, summary: [{ type: 'summary_text', text: thinking }] }] : []),
      ...(text
        ? [{ type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] }]
        : []),
      ...toolCalls.map(({ name, namespace, input }, index) => ({
        call_id: `call_${id}_${index}`,
        name,
        namespace,
        ...(typeof input === 'string'
          ? { type: 'custom_tool_call', input }
          : { type: 'function_call', arguments: JSON.stringify(input) }),
      })),
    ];
    const { input, output, cacheRead } = REPLY_USAGE;
    const usage = {
      input_tokens: input + cacheRead,
      input_tokens_details: { cached_tokens: cacheRead },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: input + cacheRead + output,
    };
    return [
      { type: 'response.created', response: { id: `resp_${id}` } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ];
  },
};
