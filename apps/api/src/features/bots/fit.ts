import type { BotMessage, Part } from '../../delivery/bots/chat-app.ts';

/** Left free in each message, for its link and for a line on its age or its outcome. */
const RESERVED_CHARACTERS = 600;
const MAX_PARTS = 15;
/** Less room than this is not worth starting a long part in. */
const MIN_PIECE = 200;

export const CUT_NOTE: Part = { style: 'own', text: '… The rest is in Farhand.' };

export type MaybePart = Part | false | null | undefined | '';

export function partsOf(...parts: MaybePart[]): Part[] {
  return parts.flatMap((part) => part || []).filter(({ text }) => text.trim());
}

/** At a line's end if there is one near, or else a word's, and never inside a character. */
function cutAt(text: string, room: number): number {
  const breaks = [text.lastIndexOf('\n', room - 1), text.lastIndexOf(' ', room - 1)];
  const near = breaks.find((at) => at > room / 2);
  if (near !== undefined) return near + 1;
  return (text.codePointAt(room - 1) ?? 0) > 0xffff ? room - 1 : room;
}

/** Spreads parts over as many messages as they need, in order. */
export function spread(parts: Part[], maxCharacters: number): Part[][] {
  const size = maxCharacters - RESERVED_CHARACTERS;
  const messages: Part[][] = [];
  let room = 0;
  for (const { style, text: whole } of parts) {
    for (let text = whole; text.trim(); ) {
      if (room < Math.min(text.length, MIN_PIECE) || messages.at(-1)?.length === MAX_PARTS) {
        messages.push([]);
        room = size;
      }
      const end = text.length <= room ? text.length : cutAt(text, room);
      messages.at(-1)?.push(...partsOf({ style, text: text.slice(0, end) }));
      room = end < text.length ? 0 : room - end - 2;
      text = text.slice(end);
    }
  }
  return messages.filter((message) => message.length > 0);
}

/** At most `most` messages. The last has the link if it is wanted, or if something was left out, which it then says. */
export function inMessages(
  parts: Part[],
  {
    maxCharacters,
    most,
    link,
    alwaysLinks,
  }: { maxCharacters: number; most: number; link: BotMessage['link']; alwaysLinks: boolean },
): BotMessage[] {
  const all = spread(parts, maxCharacters);
  return all.slice(0, most).map((shown, index, kept) => {
    if (index < kept.length - 1) return { parts: shown };
    if (all.length > most) return { parts: [...shown, CUT_NOTE], link };
    return alwaysLinks ? { parts: shown, link } : { parts: shown };
  });
}

const FENCE = /^```[^`\n]*\n([\s\S]*?)\n```[ \t]*$/m;

/** An agent's or a model's Markdown. Its code blocks become code, and the rest stays as it was written. */
export function proseParts(markdown: string): Part[] {
  const pieces = markdown.split(FENCE);
  return partsOf(
    ...pieces.map((text, index): Part => (index % 2 ? { style: 'code', text } : { style: 'text', text: text.trim() })),
  );
}
