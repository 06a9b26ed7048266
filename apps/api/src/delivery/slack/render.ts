import type { KnownBlock, RichTextBlock, RichTextText, Button as SlackButton } from '@slack/web-api';
import type { BotMessage, Part } from '../bots/chat-app.ts';

/** Slack refuses a message whose blocks come to about 13,000 characters, and their structure and escapes count too. */
export const MAX_CHARACTERS = 4000;

/** At most 3,000 UTF-16 units, which is Slack's limit for one text, and never half of a character. */
const PIECE = /.{1,1500}/gsu;
/** An edit is refused if its `text` is over 4,000 bytes once it is escaped. */
const PREVIEW = /^(.{500}).+/su;

/** Rich text is the one kind of block in which Slack reads no markup, mention or emoji code. */
function partBlock({ style, text }: Part): RichTextBlock {
  const elements = (text.match(PIECE) ?? []).map(
    (piece): RichTextText => ({ type: 'text', text: piece, ...(style === 'heading' && { style: { bold: true } }) }),
  );
  const type = style === 'code' ? 'rich_text_preformatted' : 'rich_text_section';
  return { type: 'rich_text', elements: [{ type, elements }] };
}

function button(id: string, label: string): SlackButton {
  return { type: 'button', action_id: id, text: { type: 'plain_text', text: label, emoji: false } };
}

function buttonBlocks({ buttons = [], link }: BotMessage): KnownBlock[] {
  const elements = buttons.map(
    ({ label, data, look }, index): SlackButton => ({ ...button(`button-${index}`, label), value: data, style: look }),
  );
  if (link) elements.push({ ...button('link', link.label), url: link.url });
  return elements.length > 0 ? [{ type: 'actions', elements }] : [];
}

/** What a notification shows. Nothing turns emoji codes off here, so an invisible word joiner breaks them. */
function preview({ parts }: BotMessage): string {
  return parts
    .map(({ text }) => text)
    .join('\n')
    .replace(PREVIEW, '$1…')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/:(?=[\w+'-]+:)/g, ':\u2060');
}

const AS_WRITTEN = { mrkdwn: false, parse: 'none', unfurl_links: false, unfurl_media: false } as const;

/** The arguments of a post or an edit that say what it shows. */
export function render(message: BotMessage): { text: string; blocks: KnownBlock[] } & typeof AS_WRITTEN {
  return { text: preview(message), blocks: [...message.parts.map(partBlock), ...buttonBlocks(message)], ...AS_WRITTEN };
}
