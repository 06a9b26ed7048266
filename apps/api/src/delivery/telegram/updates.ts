import type { Chat, Message, Update, User } from 'grammy/types';
import type { BotUpdate } from '../bots/chat-app.ts';

export const UPDATE_TYPES = ['message', 'edited_message', 'callback_query', 'my_chat_member'] as const;

const ATTACHMENTS = [
  'photo',
  'document',
  'audio',
  'voice',
  'video',
  'video_note',
  'sticker',
  'story',
  'contact',
  'location',
  'poll',
  'dice',
  'checklist',
] as const;

/** What Telegram sends for the address of a link code. Any other `/start` is the chat's own command. */
const START_WITH_CODE = /^\/start ([A-Z\d]{4}(?:-[A-Z\d]{4}){2})$/;

/** Undefined for what is not from a person in their private chat with the bot. */
export function toBotUpdate(update: Update): BotUpdate | undefined {
  const { message, edited_message: edited, callback_query: press, my_chat_member: membership } = update;
  const sender: User | undefined = (message ?? edited ?? press ?? membership)?.from;
  const chat: Chat | undefined = (message ?? edited ?? press?.message ?? membership)?.chat;
  if (!sender || sender.is_bot || chat?.type !== 'private') return undefined;
  // A private chat has its person's id.
  const from = { id: String(update.update_id), senderId: String(sender.id), conversationId: String(sender.id) };

  if (press?.message && press.data !== undefined) {
    return { ...from, type: 'press', messageId: String(press.message.message_id), data: press.data };
  }
  if (membership) return { ...from, type: membership.new_chat_member.status === 'kicked' ? 'blocked' : 'unblocked' };
  // A live location is edited every few seconds.
  if (edited) return textOf(edited) ? { ...from, type: 'edit' } : undefined;
  if (!message) return undefined;

  const text = asCommand(textOf(message));
  const hasAttachment = ATTACHMENTS.some((kind) => kind in message);
  // Such as the note that a message was pinned.
  if (!text && !hasAttachment) return undefined;
  const repliedTo = message.reply_to_message;
  return {
    ...from,
    type: 'message',
    text,
    ...(repliedTo?.from?.is_bot && { replyTo: String(repliedTo.message_id) }),
    ...(hasAttachment && { hasAttachment }),
  };
}

/** The address of a link is not in the text, so it is put after the link's words. */
function textOf(message: Message): string {
  let text = message.text ?? message.caption ?? '';
  const links = (message.entities ?? message.caption_entities ?? []).filter((entity) => entity.type === 'text_link');
  for (const { offset, length, url } of links.reverse()) {
    const end = offset + length;
    if (text.slice(offset, end) !== url) text = `${text.slice(0, end)} (${url})${text.slice(end)}`;
  }
  return text;
}

function asCommand(text: string): string {
  if (!/^\/\w+(@\w+)?(\s|$)/.test(text)) return text;
  // Telegram's apps turn the two hyphens of a flag into a dash as they are typed.
  const command = text.replace(/^(\/\w+)@\w+/, '$1').replace(/(?<= )—(?=[a-z])/g, '--');
  return command === '/start' ? '/help' : (START_WITH_CODE.exec(command)?.[1] ?? command);
}
