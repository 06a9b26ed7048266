import { Failure, type ToolResult } from '@farhand/protocol';
import { attempt } from '../platform/attempt.ts';
import { endSession } from './end-session.ts';
import { listRepos } from './list-repos.ts';
import { listSessions } from './list-sessions.ts';
import { readTerminal } from './read-terminal.ts';
import { sendToCli } from './send-to-cli.ts';
import type { Tool, ToolContext } from './tool.ts';

/** The one set of tools, for the HTTP route and the chat alike. */
export const tools: Tool[] = [readTerminal, sendToCli, listRepos, listSessions, endSession];

/** `input` has passed the tool's schema. */
export async function runTool(ctx: ToolContext, tool: Tool, input: unknown): Promise<ToolResult> {
  const result = await attempt(tool.run(ctx, input));
  return result instanceof Failure ? { ok: false, code: result.code, text: result.message, notices: [] } : result;
}
