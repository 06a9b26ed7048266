// The console's one socket for each tab. It carries channels, each of which stands for a GET of its own.
import { z } from 'zod';

const Channel = z.uint32();

/** `tag` names the answer that the tab has already. If that `isJustRead`, a machine is not asked again at once. */
export const OpenChannel = z.object({
  channel: Channel,
  path: z.string().startsWith('/v1/'),
  tag: z.string().max(100).optional(),
  isJustRead: z.boolean().optional(),
  /** Makes it one request, which is answered once. */
  once: z.object({ method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']), body: z.string().optional() }).optional(),
});
export type OpenChannel = z.infer<typeof OpenChannel>;

export const FromTab = z.discriminatedUnion('type', [
  OpenChannel.extend({ type: z.literal('open') }),
  z.object({ type: z.literal('close'), channel: Channel }),
  z.object({ type: z.literal('ping') }),
]);
export type FromTab = z.infer<typeof FromTab>;

export interface WatchedAnswer {
  status: number;
  tag: string | undefined;
  body: string;
}

export type ToTab =
  | { type: 'opened'; channel: number }
  /** `code` is what a socket of its own would have closed with. */
  | { type: 'closed'; channel: number; code: number }
  | ({ type: 'answer'; channel: number } & WatchedAnswer)
  /** The last answers of these channels are still true. */
  | { type: 'beat'; current: number[] }
  | { type: 'pong' };
