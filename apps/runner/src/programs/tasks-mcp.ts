import { randomUUID } from 'node:crypto';
import { TASK_TOOLS, type TaskCall } from '@farhand/protocol';
import { z } from 'zod';
import type { TaskServerOptions } from '../engines/task-server.ts';
import type { HostClient } from '../host/client.ts';
import { CALL_WAIT_MS } from '../host/task-calls.ts';
import { asObject, asString, type Json } from '../transcripts/json.ts';

const HOST_DEADLINE_MS = CALL_WAIT_MS + 500;
/** Newest first. The part of MCP that is used here is the same in all. */
const VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
const METHOD_NOT_FOUND = -32601;
const INSTRUCTIONS = 'When you need something that only the person can do or decide, assign it and keep working.';

export type Bridge = TaskServerOptions & { host: HostClient };

function listTools({ toolMeta }: Bridge): Json[] {
  return Object.entries(TASK_TOOLS).map(([name, { description, input }]) => ({
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: 'input' }),
    _meta: toolMeta,
  }));
}

async function callTool(
  { host, callIdField = '' }: Bridge,
  params: Json,
): Promise<{ text: string; isError?: boolean }> {
  const name = asString(params.name) as keyof typeof TASK_TOOLS;
  if (!Object.hasOwn(TASK_TOOLS, name)) return { text: `There is no tool named "${name}".`, isError: true };
  const { data: input, error } = TASK_TOOLS[name].input.safeParse(params.arguments ?? {});
  if (error) return { text: z.prettifyError(error), isError: true };
  const call = { id: randomUUID(), name, ...(name !== 'list_tasks' && { input }) } as TaskCall;
  const toolCallId = asString(asObject(params._meta)[callIdField]) || undefined;
  return host.request('task', { call, toolCallId }, HOST_DEADLINE_MS).catch((cause: Error) => ({
    text: `Farhand could not take this call (${cause.message}). Try again.`,
    isError: true,
  }));
}

async function openTasks(host: HostClient): Promise<string> {
  const call = { id: randomUUID(), name: 'start' } as const;
  const told = await host.request('task', { call, mayInherit: true }, HOST_DEADLINE_MS).catch(console.error);
  return told?.text ?? '';
}

/** The outcome of one JSON-RPC request. These four methods are all that a server of tools needs. */
export async function answerRequest(bridge: Bridge, method: unknown, params: Json): Promise<Json> {
  switch (method) {
    case 'initialize':
      return {
        result: {
          protocolVersion: VERSIONS.find((version) => version === params.protocolVersion) ?? VERSIONS[0],
          capabilities: { tools: {} },
          serverInfo: { name: 'farhand', version: '1' },
          instructions: `${INSTRUCTIONS}\n${bridge.tellsAtStart ? await openTasks(bridge.host) : ''}`.trim(),
        },
      };
    case 'ping':
      return { result: {} };
    case 'tools/list':
      return { result: { tools: listTools(bridge) } };
    case 'tools/call': {
      const { text, isError = false } = await callTool(bridge, params);
      return { result: { content: [{ type: 'text', text }], isError } };
    }
    default:
      return { error: { code: METHOD_NOT_FOUND, message: `This server has no method ${method}.` } };
  }
}
