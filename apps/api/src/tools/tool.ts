import type { MessageOrigin, ToolResult } from '@farhand/protocol';
import type { z } from 'zod';
import type { MemberContext } from '../platform/context.ts';

export interface ToolContext extends MemberContext {
  /** Who wrote the arguments: a person with a slash command, or a program. */
  origin: MessageOrigin;
  /** What a chat last used, which stands in for arguments that are left out. */
  defaults?: { repoId: string | null; sessionId: string | null };
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** A thrown `Failure` becomes a result with `ok: false`. */
  run(ctx: ToolContext, input: Input): Promise<ToolResult>;
}

/** Only infers `Input`. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}
