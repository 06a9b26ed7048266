import { chats, sessions } from '@farhand/db';
import type { NewEvent, ToolResult } from '@farhand/protocol';
import { eq } from 'drizzle-orm';
import { type Tx, transact } from '../platform/context.ts';
import { appendEvents, happened } from '../timeline/append.ts';
import { runTool } from '../tools/registry.ts';
import type { Tool, ToolContext } from '../tools/tool.ts';

/**
 * Runs a tool for a chat, and records the call, its notices and its result. `callId` is a UUID that is
 * also a send's message id, so that a call repeated after a crash types nothing twice.
 */
export async function callTool(
  ctx: ToolContext,
  chatId: string,
  callId: string,
  tool: Tool,
  input: object,
): Promise<ToolResult> {
  const call = happened({ type: 'tool.call', data: { callId, name: tool.name, input } }, `${callId}:call`);
  await transact(ctx, (tx) => appendEvents(tx, chatId, [call]));

  const result = await runTool(ctx, tool, tool.input.parse({ ...input, id: callId }));

  const events: NewEvent[] = [
    ...result.notices.map((notice) => happened({ type: 'notice', data: notice }, `${callId}:${notice.code}`)),
    happened(
      { type: 'tool.result', data: { callId, output: result.text, isError: !result.ok, result } },
      `${callId}:result`,
    ),
  ];
  await transact(ctx, async (tx) => {
    await appendEvents(tx, chatId, events);
    if (result.sessionId) await stayWith(tx, chatId, result.sessionId);
  });
  return result;
}

async function stayWith(tx: Tx, chatId: string, sessionId: string): Promise<void> {
  const [session] = await tx.select({ repoId: sessions.repoId }).from(sessions).where(eq(sessions.id, sessionId));
  await tx.update(chats).set({ sessionId, repoId: session?.repoId }).where(eq(chats.id, chatId));
}
