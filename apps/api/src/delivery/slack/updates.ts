import { z } from 'zod';
import type { BotUpdate } from '../bots/chat-app.ts';

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

function unlink(target: string, label: string | undefined): string {
  if (/^[@#!]/.test(target)) {
    const sign = target.startsWith('#') ? '#' : '@';
    return sign + (label || target.slice(1)).replace(/^@/, '');
  }
  const bare = target.replace(/^(https?:\/\/|mailto:|tel:)/, '');
  if (!label) return target.startsWith('mailto:') ? bare : target;
  // Slack makes a link of whatever looks like an address, `main.py` too, with what was typed as its label.
  return label === bare || label === target || target.startsWith('tel:') ? label : `${label} (${target})`;
}

/** What the person typed, from what Slack made of it. */
function typed(text: string): string {
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target, label) => unlink(target, label))
    .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}

const OUR_COMMAND = /^\/farhand(\s+|$)/i;

/** What follows `/farhand`, as the chat's own command. */
function asCommand(rest: string): string {
  return `/${rest.trim().replace(/^\//, '') || 'help'}`;
}

const Message = z.object({
  ts: z.string(),
  user: z.string(),
  bot_id: z.string().nullish(),
  text: z.string().default(''),
  thread_ts: z.string().optional(),
  parent_user_id: z.string().optional(),
  files: z.array(z.unknown()).default([]),
  attachments: z.array(z.object({ is_share: z.boolean().optional() })).default([]),
  edited: z.object({ ts: z.string() }).optional(),
});
const Direct = z.object({ type: z.literal('message'), channel_type: z.literal('im'), channel: z.string() });
const Said = Direct.extend(Message.shape).extend({
  subtype: z.enum(['file_share', 'thread_broadcast', 'me_message']).optional(),
});
const Changed = Direct.extend({ subtype: z.literal('message_changed'), message: Message, previous_message: Message });

const Press = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  container: z.object({ channel_id: z.string().startsWith('D'), message_ts: z.string() }),
  // A link's button has no value.
  actions: z.tuple([z.object({ value: z.string(), action_ts: z.string() })]),
});

export const SlashCommand = z.object({
  trigger_id: z.string(),
  user_id: z.string(),
  channel_id: z.string(),
  text: z.string().default(''),
});
export type SlashCommand = z.infer<typeof SlashCommand>;

function isPerson({ user, bot_id }: z.infer<typeof Message>, botUserId: string): boolean {
  return !bot_id && user !== botUserId && user !== 'USLACKBOT';
}

function fromSaid(said: z.infer<typeof Said>, botUserId: string): BotUpdate | undefined {
  // Slack shows a slash command as the person's message, and sends that too.
  if (!isPerson(said, botUserId) || OUR_COMMAND.test(said.text)) return undefined;
  const text = typed(said.text).replace(/^\s+(?=\/)/, '');
  const isUnderOurs = said.thread_ts !== undefined && (said.parent_user_id ?? botUserId) === botUserId;
  const hasAttachment = said.files.length > 0 || said.attachments.some(({ is_share }) => is_share);
  return {
    id: `message:${said.channel}:${said.ts}`,
    senderId: said.user,
    conversationId: said.channel,
    type: 'message',
    text: OUR_COMMAND.test(text) ? asCommand(text.replace(OUR_COMMAND, '')) : text,
    ...(isUnderOurs && { replyTo: said.thread_ts }),
    ...(hasAttachment && { hasAttachment }),
  };
}

/** A message also changes when a link in it is unfurled, or its thread grows. Its text then stays the same. */
function fromChanged(changed: z.infer<typeof Changed>, botUserId: string): BotUpdate | undefined {
  const { channel, message, previous_message: before } = changed;
  if (!isPerson(message, botUserId) || !message.edited || message.text === before.text) return undefined;
  const id = `edit:${channel}:${message.ts}:${message.edited.ts}`;
  return { id, senderId: message.user, conversationId: channel, type: 'edit' };
}

export function fromEvent(event: unknown, botUserId: string): BotUpdate | undefined {
  const [said, changed] = [Said.safeParse(event).data, Changed.safeParse(event).data];
  return said ? fromSaid(said, botUserId) : changed && fromChanged(changed, botUserId);
}

export function fromPress(payload: unknown): BotUpdate | undefined {
  const press = Press.safeParse(payload).data;
  if (!press) return undefined;
  const [{ value: data, action_ts }] = press.actions;
  const [senderId, { channel_id: conversationId, message_ts: messageId }] = [press.user.id, press.container];
  return { id: `press:${senderId}:${action_ts}`, senderId, conversationId, type: 'press', messageId, data };
}

export function fromCommand({ trigger_id, user_id, channel_id, text }: SlashCommand): BotUpdate {
  const id = `command:${trigger_id}`;
  return { id, senderId: user_id, conversationId: channel_id, type: 'message', text: asCommand(typed(text)) };
}
