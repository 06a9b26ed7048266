import type { MessageOrigin, ToolResult } from '@farhand/protocol';
import type { z } from 'zod';
import type { MemberContext } from '../platform/context.ts';

export interface ToolContext extends MemberContext {
  /** Who wrote the arguments: a person with a slash command, or a program. */
  origin: MessageOrigin;
  /** The chat that is calling. What it last used stands in for arguments that are left out. */
  chat?: { id: string; repoId: string | null; sessionId: string | null };
  /** Set when a chat's model wrote the arguments. Whether the person lets this text be typed into that shell. */
  askPerson?(shell: { sessionId: string; where: string; text: string }): Promise<'allowed' | 'denied' | 'pending'>;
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
