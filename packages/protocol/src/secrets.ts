const MASK = '[masked]';

/** Formats that are a secret wherever they stand. */
const TOKENS = [
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}/, // Anthropic, OpenAI, OpenRouter
  /sk-[A-Za-z0-9]{32,}/,
  /gh[pousr]_[A-Za-z0-9]{36,}/,
  /github_pat_\w{22,}/,
  /glpat-[\w-]{20,}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /AIza[\w-]{35}/,
  /ya29\.[\w-]{20,}/,
  /xox[abeprs]-[A-Za-z0-9-]{10,}/,
  /[rs]k_(?:live|test)_[A-Za-z0-9]{16,}/,
  /whsec_[A-Za-z0-9]{24,}/,
  /npm_[A-Za-z0-9]{36}/,
  /pypi-AgE[\w-]{50,}/,
  /hf_[A-Za-z0-9]{34,}/,
  /eyJ(?<!-eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
];
/** Tool output is often JSON inside JSON, where a token at the start of a line follows a written `\n`. */
const TOKEN = new RegExp(`(?:\\b|(?<=\\\\[nrt]))(?:${TOKENS.map(({ source }) => source).join('|')})`, 'g');

/** A key with no end line was cut short, and what there is of it is still secret. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=[\s\\])(?:[\s\S]*?-----END [A-Z ]{1,40}-----|[\s\S]*)/g;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,100}:)[^\s/@"']{1,200}(?=@)/g;
/** Secrets with no format of their own, known by what comes before them. */
const LABELLED =
  /(authorization["']?: ?["']?(?:bearer|basic) |aws_secret_access_key["']? ?[=:] ?["']?)[\w+/.~=-]{16,}/gi;

/** One quick pass that clears most text. Whatever a pattern above matches, this must match too. */
const SUSPECT = new RegExp(
  [...TOKENS.map(({ source }) => source), '-----BEGIN', '://', '[Aa][Uu][Tt][Hh][Oo]', '[Aa][Ww][Ss]_'].join('|'),
);

/** Masks well-known formats only. A password that looks like a word gets through. */
export function maskSecrets(text: string): string {
  if (!SUSPECT.test(text)) return text;
  return text
    .replace(PRIVATE_KEY, MASK)
    .replace(TOKEN, MASK)
    .replace(URL_PASSWORD, `$1${MASK}`)
    .replace(LABELLED, `$1${MASK}`);
}
