import type { BotProblemKind, BotTokens } from '@farhand/protocol';
import type { Logger } from 'pino';

/** A piece of a message. Every one is shown as it is written, and none is read as markup, a mention or a link's label. */
export interface Part {
  /** `text` and `code` may be an agent's. `own` is Farhand's, where a slash command may be made tappable. */
  style: 'heading' | 'text' | 'code' | 'own';
  text: string;
}

export interface Button {
  /** At most 40 characters. */
  label: string;
  /** At most 64 ASCII characters, which come back in a press. */
  data: string;
  look?: 'primary' | 'danger';
}

/** Its parts, none of them empty, and its link come to at most the app's `maxCharacters`. It has 20 of each at most. */
export interface BotMessage {
  parts: Part[];
  buttons?: Button[];
  /** To the console, which may be on loopback. */
  link?: { label: string; url: string };
}

/** What came in from a direct message. Nothing from a channel, a group or a bot becomes one. */
export type BotUpdate = {
  /** The same each time that the app sends this update. */
  id: string;
  /** The app's ids for the person, and for their direct messages with the bot. */
  senderId: string;
  conversationId: string;
} & (
  | {
      type: 'message';
      /** As the person typed it, with the app's escapes and link markup undone. A command starts with `/`. */
      text: string;
      /** The bot's own message that this is a reply to. */
      replyTo?: string;
      /** It came with a file, a picture or a recording, which is not passed on. */
      hasAttachment?: boolean;
    }
  | { type: 'press'; messageId: string; data: string }
  /** The person edited a message that they had sent. */
  | { type: 'edit' }
  /** A message that was sent while no node was connected, too long ago to act on now. */
  | { type: 'missed'; text: string }
  | { type: 'blocked' | 'unblocked' }
);

/** `refused` is said of one message, and trying it again cannot help. The words hold no token. */
export class BotError extends Error {
  readonly kind: BotProblemKind | 'refused';
  readonly retryAfterMs: number | undefined;

  constructor(kind: BotError['kind'], causeAndRemedy: string, retryAfterMs?: number) {
    super(causeAndRemedy);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

export interface Listener {
  /** The connection is open, and updates can come. */
  onConnected(): void;
  /** Stores the update. Only then is it acknowledged, so one for which this rejects comes again. */
  onUpdate(update: BotUpdate): Promise<void>;
}

/** One bot's way to its app. Each call is one try, ends within `SEND_DEADLINE_MS`, and fails only with a `BotError`. */
export interface BotClient {
  /** Tests every token, and says whose they are. `url` opens a direct message with the bot. */
  identify(): Promise<{ externalId: string; name: string; url: string }>;
  /** What the app calls this person. */
  nameOf(senderId: string): Promise<string>;
  /** Returns the app's id for the message. */
  send(conversationId: string, message: BotMessage): Promise<string>;
  /** An edit that changes nothing is no error. */
  edit(conversationId: string, messageId: string, message: BotMessage): Promise<void>;
  /** For an app that keeps no updates for a bot that is away: what the person has written since then, oldest first. */
  readSince?(conversationId: string, since: Date): Promise<BotUpdate[]>;
  /** Holds one connection. Resolves when `signal` aborts or the app asks for a new one, and rejects if it breaks. */
  listen(listener: Listener, signal: AbortSignal): Promise<void>;
}

/** What a chat app's folder exports. */
export interface ChatAppModule<Tokens = BotTokens> {
  /** Of one message. */
  maxCharacters: number;
  createClient(tokens: Tokens, apiUrl: string, log: Logger): BotClient;
}
