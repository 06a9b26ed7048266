import { Failure } from '@farhand/protocol';
import type { z } from 'zod';

/** Checks what a caller sent, and names each field that is wrong. */
export function parseInput<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const tooLarge = issues.some((issue) => issue.code === 'custom' && issue.params?.tooLarge);
  const faults = issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message));
  throw new Failure(tooLarge ? 'too_large' : 'invalid_request', faults.join('; '));
}
