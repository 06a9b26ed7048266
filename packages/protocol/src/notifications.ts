import { z } from 'zod';

export const NotificationKind = z.enum([
  'ask',
  'turn',
  'run',
  'error',
  'reap',
  'lost',
  'offline',
  'teammate',
  'schedule',
]);
export type NotificationKind = z.infer<typeof NotificationKind>;

/** A kind that was never set is on. */
const KindChoices = z.partialRecord(NotificationKind, z.boolean());
export type KindChoices = z.infer<typeof KindChoices>;

/** `kinds` is for browsers. */
export const NotificationChoices = z.object({
  kinds: KindChoices.optional(),
  slack: KindChoices.optional(),
  telegram: KindChoices.optional(),
});
export type NotificationChoices = z.infer<typeof NotificationChoices>;

const Kinds = z.record(NotificationKind, z.boolean());

/** A browser subscribes with `publicKey` as its `applicationServerKey`. */
export const NotificationSettings = z.object({ publicKey: z.string(), kinds: Kinds, slack: Kinds, telegram: Kinds });
export type NotificationSettings = z.infer<typeof NotificationSettings>;

export const PushEndpoint = z.object({ endpoint: z.url().max(2000) });

/** What a browser's `PushSubscription.toJSON()` gives. */
export const PushTarget = PushEndpoint.extend({
  keys: z.object({ p256dh: z.string().max(100), auth: z.string().max(100) }),
});
export type PushTarget = z.infer<typeof PushTarget>;

/** What the service worker receives. `path` is relative to the console, and a repeated `tag` replaces its like. */
export type PushPayload = {
  kind: NotificationKind;
  title: string;
  body: string;
  orgId: string;
  path: string;
  tag: string;
};
