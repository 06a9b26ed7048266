import { z } from 'zod';

export const CompletionQuery = z.object({
  word: z
    .string()
    .max(300)
    .regex(/^[/@]/, 'Start it with / for a command, or with @ for a file.')
    .default('/')
    .describe('What has been typed: `/` and part of a command, or `@` and part of a path'),
});
export type CompletionQuery = z.infer<typeof CompletionQuery>;

export const Completion = z.object({
  /** A command without its slash, or a path from the session's folder. */
  name: z.string(),
  description: z.string().optional(),
  /** Replaces the word. It is written as the session's agent reads it. */
  text: z.string(),
});
export type Completion = z.infer<typeof Completion>;

/** Best first. With `more`, a longer word may find others. */
export const Completions = z.object({ items: z.array(Completion), more: z.boolean() });
export type Completions = z.infer<typeof Completions>;

export const COMPLETION_METHODS = {
  'session.complete': { params: CompletionQuery.extend({ sessionId: z.uuid() }), result: Completions },
} as const;
