import type { Handlers, REVIEW_METHODS } from '@farhand/protocol';
import type { Fleet } from '../sessions/fleet.ts';

export function reviewHandlers(_fleet: Fleet): Handlers<typeof REVIEW_METHODS> {
  return {};
}
