import { ROUTES, type RouteName, type RouteSpec } from '@farhand/protocol';
import type { z } from 'zod';

/** What a newer server may do: add a value to an enum, or a key to a record. */
function isFromNewerServer(issue: z.core.$ZodIssue): boolean {
  if (issue.code === 'invalid_union') return issue.errors.some((issues) => issues.every(isFromNewerServer));
  return issue.code === 'unrecognized_keys' || (issue.code === 'invalid_value' && typeof issue.input === 'string');
}

/** Whether an answer has the shape that its route promises. It loads every schema, so the console does without it. */
export function fitsSpec(route: RouteName, answer: unknown): boolean {
  const { result }: RouteSpec = ROUTES[route];
  return result?.safeParse(answer, { reportInput: true }).error?.issues.every(isFromNewerServer) ?? true;
}
