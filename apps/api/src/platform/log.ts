import { DrizzleQueryError } from 'drizzle-orm';

/** A failed query's error holds its parameters, which are people's text and secrets, so only its cause is logged. */
export function serializeError(error: unknown): unknown {
  if (error instanceof DrizzleQueryError) return { query: error.query, cause: serializeError(error.cause) };
  if (!(error instanceof Error)) return error;
  const { name, message, code, stack, cause } = error as NodeJS.ErrnoException;
  return { name, message, code, stack, cause: serializeError(cause) };
}
