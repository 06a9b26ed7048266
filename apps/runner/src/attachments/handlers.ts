import type { ATTACHMENT_METHODS, Handlers } from '@farhand/protocol';
import type { Fleet } from '../sessions/fleet.ts';

export function attachmentHandlers(_fleet: Fleet): Handlers<typeof ATTACHMENT_METHODS> {
  return {};
}
