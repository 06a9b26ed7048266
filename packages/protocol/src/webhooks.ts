import { z } from 'zod';
import { WebUrl } from './web-url.ts';

export const WebhookEvent = z.enum(['turn.ended', 'ask.opened', 'run.ended', 'session.ended', 'runner.offline']);
export type WebhookEvent = z.infer<typeof WebhookEvent>;

const KNOWN = `The events are ${WebhookEvent.options.join(', ')}.`;

const eventName = z
  .string()
  .trim()
  .toLowerCase()
  .max(100)
  .pipe(z.enum(WebhookEvent.options, { error: ({ input }) => `There is no event "${input}". ${KNOWN}` }));

const events = z
  .array(eventName, `Give a list. ${KNOWN}`)
  .min(1, `Choose one at least. ${KNOWN}`)
  .transform((chosen) => WebhookEvent.options.filter((event) => chosen.includes(event)))
  .describe(KNOWN);

const url = z
  .string()
  .trim()
  .max(2000)
  .transform((text) => (/^[a-z][a-z\d+.-]*:(?!\d)/i.test(text) ? text : `https://${text}`))
  .refine((text) => WebUrl.safeParse(text).success, 'Give an address such as https://example.com/hooks/farhand.')
  .describe('It is stored encrypted, and only its host is shown again.');

export const NewWebhook = z.object({
  url,
  events,
  name: z.string().trim().max(100).optional().describe('Tells it from others at the same host.'),
});
export type NewWebhook = z.infer<typeof NewWebhook>;

export const WebhookChanges = NewWebhook.partial().extend({
  active: z.boolean().optional().describe('True starts a stopped one again, and false stops it.'),
});
export type WebhookChanges = z.infer<typeof WebhookChanges>;

export const Webhook = z.object({
  id: z.uuid(),
  name: z.string().nullable(),
  /** The rest of its address may be a secret. */
  host: z.string(),
  events: z.array(WebhookEvent),
  /** Why nothing is sent to it, with the remedy. Null while it is active. */
  stoppedBecause: z.string().nullable(),
  /** It was set up with a token, and stops when that is revoked or expires. */
  endsWithToken: z.boolean(),
  /** Of the deliveries that are kept: those that wait for another try, and those that were given up. */
  retrying: z.int(),
  failed: z.int(),
  createdAt: z.iso.datetime(),
});
export type Webhook = z.infer<typeof Webhook>;

/** The only time that `secret` is shown. */
export const CreatedWebhook = Webhook.extend({ secret: z.string() });
export type CreatedWebhook = z.infer<typeof CreatedWebhook>;

/** The body of a request to a webhook. `timestamp` is when it happened. */
export const WebhookPayload = z.object({
  type: z.enum([...WebhookEvent.options, 'webhook.test']),
  timestamp: z.iso.datetime(),
  data: z.record(z.string(), z.unknown()),
});
export type WebhookPayload = z.infer<typeof WebhookPayload>;

export const WebhookDelivery = z.object({
  /** The `webhook-id` header of each try. */
  id: z.uuid(),
  type: WebhookPayload.shape.type,
  /** One is `withheld` if its owner could no longer see what it tells of when it was to go. */
  state: z.enum(['pending', 'sent', 'failed', 'withheld']),
  /** What came of the last try, in words. */
  note: z.string().nullable(),
  nextTryAt: z.iso.datetime().nullable(),
  /** Null if you may no longer see what it tells of. */
  payload: WebhookPayload.nullable(),
  createdAt: z.iso.datetime(),
});
export type WebhookDelivery = z.infer<typeof WebhookDelivery>;
