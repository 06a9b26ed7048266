import { z } from 'zod';

/** Every error code, with the HTTP status that carries it. */
export const ERROR_STATUS = {
  invalid_request: 400,
  unauthorized: 401,
  forbidden: 403,
  host_not_allowed: 403,
  origin_not_allowed: 403,
  not_found: 404,
  repo_not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  ambiguous: 409,
  busy: 409,
  session_ended: 409,
  message_returned: 409,
  watch_only: 409,
  runner_offline: 409,
  runner_outdated: 409,
  runner_revoked: 409,
  runner_never_paired: 409,
  launch_failed: 409,
  unsupported_engine: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;
export const ErrorCode = z.enum(Object.keys(ERROR_STATUS) as [ErrorCode, ...ErrorCode[]]);

export const ErrorBody = z.object({ error: z.object({ code: ErrorCode, message: z.string() }) });
export type ErrorBody = z.infer<typeof ErrorBody>;
