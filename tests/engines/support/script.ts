/** One step of the conversation that a CLI sent, in the same shape whichever API it came through. */
export interface Turn {
  role: 'user' | 'assistant' | 'tool';
  /** CLIs put reminders and context beside a person's words, so match on content, not on equality. */
  text: string;
}

export interface ModelRequest {
  turns: Turn[];
  /** The text of the user turns since the model last spoke. */
  prompt: string;
  /** The tool results since the model last spoke. */
  toolResults: string[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The model that it asks for. */
  model?: string;
  body: unknown;
}

export interface ToolCall {
  name: string;
  namespace?: string;
  /** In the Responses API, a string is the input of a free-form tool, such as Codex's `exec`. */
  input: Record<string, unknown> | string;
  /** Sent in place of the input's JSON, by the APIs that send it as text. */
  json?: string;
  id?: string;
}

export interface Answer {
  /** The stream stops short of its finish until this settles, and is cut there if it gives `cut`. */
  stall?: Promise<'cut' | 'finish'>;
  /** For the Messages API: the model that it names, and fields to add to its usage. */
  billed?: { model: string; usage: object };
  headers?: Record<string, string>;
  text?: string;
  thinking?: string;
  toolCalls?: ToolCall[];
  ending?: 'max_tokens' | 'refusal';
  /** What vouches for its thinking, in whichever field its API has for that. */
  signature?: string;
  /** For Chat Completions: the tokens that it says it read. */
  promptTokens?: number;
}

/** An error from the API. It tells the CLI not to try again, unless `headers` say otherwise. */
export interface Refusal {
  status: number;
  message: string;
  headers?: Record<string, string>;
  /** Fields to add to the body's `error`, such as its `type`. */
  error?: object;
  /** The whole body, for a server whose errors have another shape. */
  body?: object;
}

/** A string is a text reply. A promise is a held reply: the CLI works until it settles. */
export type Reply = string | Answer | Refusal;
export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** Every answer reports this. `input` leaves out the cached tokens. */
export const REPLY_USAGE = { input: 100, output: 20, cacheRead: 30 };

/** One vendor's API. */
export interface Wire<Body = never> {
  route: RegExp;
  /** A route that the CLI calls for itself, with no stream, and the answer that it always gets. */
  unstreamed?: { route: RegExp; answer: object };
  turns(body: Body): Turn[];
  tools(body: Body): string[];
  /** The answer to a request that the CLI makes for itself, such as for a title. Scripts never see those. */
  housekeeping(body: Body): Answer | undefined;
  /** The frames of the event stream. `id` is unique to this reply. */
  frames(answer: Answer, id: string, body: Body): object[];
}

/** The habits of one real service, on top of its API. */
export interface Vendor<Body = never> {
  /** What that service answers to a request that it does not take. Scripts never see those. */
  refuse(body: Body): Refusal | undefined;
  /** Adds what that service would to a script's answer, such as a signature. */
  complete(answer: Answer, body: Body): Answer;
}

export function toRequest(turns: Turn[], tools: string[], body: unknown): ModelRequest {
  const latest = turns.slice(turns.findLastIndex((turn) => turn.role === 'assistant') + 1);
  const textsOf = (role: Turn['role']): string[] =>
    latest.filter((turn) => turn.role === role).map((turn) => turn.text);
  return { turns, prompt: textsOf('user').join('\n'), toolResults: textsOf('tool'), tools, body };
}

/** Return `reply` from a script, and the CLI stays mid-turn until the test calls `release`. */
export function heldReply(): { reply: Promise<Reply>; release: (reply: Reply) => void } {
  let release: (reply: Reply) => void = () => {};
  const reply = new Promise<Reply>((resolve) => {
    release = resolve;
  });
  return { reply, release };
}
