import { ERROR_STATUS, type ErrorBody, Failure } from '@farhand/protocol';
import type { Logger } from 'pino';
import { TryLater } from '../platform/rate-limits.ts';
import type { HttpContext } from './route.ts';

/** An error that nobody expected is logged, and its words are kept from the client. */
export function renderError(log: Logger, http: HttpContext, err: unknown): Response {
  if (!(err instanceof Failure)) log.error({ err }, 'request failed');
  const { code, message } =
    err instanceof Failure ? err : new Failure('internal', 'The server failed. Try again; its log has the cause.');
  if (err instanceof TryLater) http.header('Retry-After', String(err.afterSeconds));
  return http.json({ error: { code, message } } satisfies ErrorBody, ERROR_STATUS[code]);
}
