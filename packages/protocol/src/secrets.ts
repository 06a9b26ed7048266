import { mapStrings } from './fit-event.ts';

export const MASK = '[masked]';

/** Formats that are a secret wherever they stand: how each starts, and the rest of it. */
const TOKENS: [RegExp, RegExp][] = [
  [/sk-(?:ant|proj|svcacct|admin|or)-/, /(?=[\w-]{0,40}?(?:[A-Z]|[a-z\d]{20}))[\w-]{20,}/], // Anthropic, OpenAI, OpenRouter
  [/sk-/, /[A-Za-z0-9]{32,}/],
  [/gh[pousr]_/, /[A-Za-z0-9]{36,}/],
  [/github_pat_/, /\w{22,}/],
  [/glpat-/, /[\w-]{20,}/],
  [/(?:AKIA|ASIA)/, /[A-Z0-9]{16}\b/],
  [/AIza/, /[\w-]{35}/],
  [/ya29\./, /[\w-]{20,}/],
  [/xox[abeprs]-/, /[A-Za-z0-9-]{10,}/],
  [/xapp-\d-/, /[A-Za-z0-9-]{10,}/],
  [/(?:bot)?\d{6,16}:A/, /[\w-]{34,}/], // Telegram's, which follows `bot` in an address
  [/[rs]k_(?:live|test)_/, /[A-Za-z0-9]{16,}/],
  [/whsec_/, /[A-Za-z0-9]{24,}/],
  [/npm_/, /[A-Za-z0-9]{36}/],
  [/pypi-AgE/, /[\w-]{50,}/],
  [/hf_/, /[A-Za-z0-9]{34,}/],
  [/fh[rsidof]?_/, /[\w-]{43}(?![\w-])/], // Farhand's own tokens, runner secrets and the codes in its links
  [/eyJ(?<![_-]eyJ)/, /[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/],
];
/** A stored title may end in the middle of a secret, and what there is of that is still secret. */
const CUT_SHORT = /[\w.-]{8,300}(?=…)/;
const ANY_TOKEN = TOKENS.map(([start, rest]) => `${start.source}(?:${CUT_SHORT.source}|${rest.source})`).join('|');
/** No letter or digit comes before a token, except in an escape: JSON's `\n`, a terminal's colour or a URL's `%3D`. */
const WORD_START = /(?<![A-Za-z0-9])|(?<=\\[nrt]|\[[\d;]{0,20}[mK]|%[\dA-F]{2})/;
const TOKEN = new RegExp(`(?:${WORD_START.source})(?:${ANY_TOKEN})`, 'g');

/** A key with no end line was cut short too. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=[\s\\])(?:[\s\S]*?-----END [A-Z ]{1,40}-----|[\s\S]*)/g;
/** Where code or a manual stands for a password: `${pw}`, `$PW`, `{pw}`, `<pw>`, `%s` and their like. */
const PLACEHOLDER =
  /[$#]?\{[^@]{0,200}\}|\$\([^@]{0,200}\)|\$(?:[A-Z_][A-Z_\d]*|[a-z_]+)|<[^@]{0,200}>|%(?:s|v|\(\w+\)s|\w+%)/;
/** Up to the last `@`, since a password may hold one. A port with a query after it is no password. */
const URL_PASSWORD = new RegExp(
  `(://[^\\s:/@]{0,100}:)(?!(?:${PLACEHOLDER.source})@|\\d{1,5}[?#]\\w+=)[^\\s/"']{1,200}(?=@)`,
  'g',
);
/** Secrets with no format of their own, known by what comes before them. */
const LABELLED =
  /(authorization["']?: ?["']?(?:bearer|basic) |aws_secret_access_key["']? ?[=:] ?["']?)[\w+/.~=-]{16,}/gi;

/** One quick pass that clears most text. Whatever a pattern above matches, this must match too. */
const SUSPECT = new RegExp([ANY_TOKEN, '-----BEGIN', '://', '[Aa][Uu][Tt][Hh][Oo]', '[Aa][Ww][Ss]_'].join('|'));

/** Masks well-known formats only. A password that looks like a word gets through. Mask a text before cutting it. */
export function maskSecrets(text: string): string {
  if (!SUSPECT.test(text)) return text;
  return text
    .replace(PRIVATE_KEY, MASK)
    .replace(TOKEN, MASK)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(LABELLED, `$1${MASK}`);
}

/** Whether any string of a JSON value has one. */
export function holdsSecret(value: unknown): boolean {
  if (typeof value === 'string') return maskSecrets(value) !== value;
  return value instanceof Object && Object.values(value).some(holdsSecret);
}

/** A JSON value with the secrets masked in every string of it. It is a copy only if there were any. */
export function maskAll<Value>(value: Value): Value {
  return holdsSecret(value) ? mapStrings(value, maskSecrets) : value;
}
