import type { BotMessage, Button, Part } from '../../delivery/bots/chat-app.ts';
import { CUT_NOTE, spread } from './fit.ts';

/** A message that is worded from how things stand now. `sessionId` is where a reply to it goes. */
export interface Card {
  message: BotMessage;
  sessionId?: string;
}

/** Left free for what is said of it once it has been answered. */
export const OUTCOME_CHARACTERS = 300;

export const NOT_WHOLE: Part = {
  style: 'own',
  text: 'This does not fit here whole, so it cannot be allowed from here. Open it in Farhand.',
};

export const MASKED: Part = {
  style: 'own',
  text: 'Some of this is masked or cut, so it cannot be allowed from here. Open it in Farhand.',
};

/** As much of a card's body as one message takes. */
export function fitBody(parts: Part[], maxCharacters: number): { body: Part[]; isWhole: boolean } {
  const [first = [], second] = spread(parts, maxCharacters - OUTCOME_CHARACTERS);
  return { body: second ? [...first, CUT_NOTE] : first, isWhole: !second };
}

/** What a button sends back. It fits Telegram's 64 bytes. */
export interface Press {
  on: 'ask' | 'tap';
  id: string;
  choice: string;
  version: string;
}

export function buttonFor({ label, look }: Omit<Button, 'data'>, { on, id, choice, version }: Press): Button {
  return { label, look, data: [on, id, choice, version].join(':') };
}

export function readPress(data: string): Press | undefined {
  const [, on, id, choice = '', version = ''] =
    /^(ask|tap):([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}):(\w+):(\w*)$/.exec(data) ?? [];
  return id ? { on: on as Press['on'], id, choice, version } : undefined;
}
