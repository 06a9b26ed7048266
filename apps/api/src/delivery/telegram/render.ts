import { isIPv4 } from 'node:net';
import type { InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, MessageEntity } from 'grammy/types';
import type { BotMessage, Button, Part } from '../bots/chat-app.ts';

/** Telegram takes 4,096. The rest is for what goes between the parts. */
export const MAX_CHARACTERS = 4000;
/** Telegram ignores any after these. */
const MAX_ENTITIES = 100;
/** Labels that are longer together are cut off on a phone. */
const MAX_ROW_CHARACTERS = 24;

/**
 * Telegram makes `/word` a command that one tap sends, and `@word` a link to a stranger, anywhere but in code. These
 * match more than it does, since it drops some invisible characters before it looks.
 */
const COMMAND = /(?<![a-z\d/])\/[^/]/i;
const MENTION = /(?<![a-z\d])@[\s\S]/i;

interface Run {
  text: string;
  type?: 'bold' | 'code' | 'pre';
}

export interface Rendered {
  text: string;
  entities: MessageEntity[];
  link_preview_options: LinkPreviewOptions;
  reply_markup: InlineKeyboardMarkup;
}

/** Formatting goes beside the text, so nothing in the text is ever parsed. */
export function render({ parts, buttons = [], link }: BotMessage): Rendered {
  const rows = rowsOf(buttons);
  const footer: Run[][] = [];
  if (link && canBeButton(link.url)) rows.push([{ text: link.label, url: link.url }]);
  else if (link) {
    // Telegram links an IPv4 address by itself. A tap on code copies it.
    const type = isIPv4(new URL(link.url).hostname) ? undefined : 'code';
    footer.push([{ text: `${link.label}: ` }, { text: link.url, type }]);
  }
  const lay = (joined: boolean): Pick<Rendered, 'text' | 'entities'> =>
    layOut([...parts.map((part) => runsOf(part, joined)), ...footer]);
  const byWord = lay(false);
  return {
    ...(byWord.entities.length <= MAX_ENTITIES ? byWord : lay(true)),
    link_preview_options: { is_disabled: true },
    reply_markup: { inline_keyboard: rows },
  };
}

/** Sets each word that could be tapped as code. If `joined`, all from the first such word to the last is one run. */
function runsOf({ style, text }: Part, joined: boolean): Run[] {
  if (style === 'code') return [{ text, type: 'pre' }];
  const type = style === 'heading' ? 'bold' : undefined;
  const runs: Run[] = [];
  let done = 0;
  for (const { 0: word, index } of text.matchAll(/[^ \n]+/g)) {
    if (!MENTION.test(word) && (style === 'own' || !COMMAND.test(word))) continue;
    const [last, between] = [runs.at(-1), text.slice(done, index)];
    if (joined && last) last.text += between + word;
    else runs.push({ text: between, type }, { text: word, type: 'code' });
    done = index + word.length;
  }
  return [...runs, { text: text.slice(done), type }];
}

function layOut(paragraphs: Run[][]): Pick<Rendered, 'text' | 'entities'> {
  let text = '';
  const entities: MessageEntity[] = [];
  for (const runs of paragraphs) {
    if (text) text += '\n\n';
    for (const run of runs) {
      if (run.type && run.text) entities.push({ type: run.type, offset: text.length, length: run.text.length });
      text += run.text;
    }
  }
  return { text: wellFormed(text), entities };
}

/** Telegram refuses half of a surrogate pair. What replaces it is as long. */
function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}

function rowsOf(buttons: Button[]): InlineKeyboardButton[][] {
  const all = buttons.map(({ label, data, look }) => ({
    text: wellFormed(label),
    callback_data: data,
    style: look,
  }));
  // The buttons of a row are equally wide.
  const width = all.length * Math.max(...all.map(({ text }) => text.length));
  return all.length > 1 && width <= MAX_ROW_CHARACTERS ? [all] : all.map((button) => [button]);
}

/** Telegram refuses a whole message whose button leads to loopback, or to a host with no domain. */
function canBeButton(url: string): boolean {
  return /\.(?!localhost$)[a-z]{2,}$/.test(new URL(url).hostname);
}
