/** A path as an agent or a person writes it. */
export type WrittenPath = { path: string; line?: number };

/** `:12`, `:12:5`, `:12-20`, `:12,40`, `:L12`, `#L12`, `#L12C5` and `#L12-L20`. */
const LINE = /(?::L?(\d{1,9})(?:[:,–-]L?\d+){0,3}|#L(\d{1,9})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?)$/;
const EXTENSION = /\.[a-z][a-z\d]{0,11}$/i;
const PICTURE = /[^/]\.(?:a?png|avif|bmp|gif|ico|jpe?g|svg|webp)$/i;
/** `https:`, `mailto:` and `//host`. The line has been taken off, so this is not `main.js:12`. */
const ELSEWHERE = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;
const FILE_URL = /^file:\/\/(?:localhost)?(?=\/)/i;
const MAX_LENGTH = 1000;
/** Prose puts quotes, brackets and punctuation around a path. Brackets after a slash are a route's, as in `app/[id]`. */
const WORD = /((?:\/[[(][\w.-]+[\])]|[^\s"'`<>()[\]*,;“”‘’—，。：、（）])*[^\s"'`<>()[\]*,;“”‘’—，。：、（）.:!?])/;

export function splitLine(written: string): WrittenPath {
  const [suffix = '', afterColon, afterHash] = LINE.exec(written) ?? [];
  return { path: written.slice(0, written.length - suffix.length), line: Number(afterColon ?? afterHash) || undefined };
}

function ifLocal(written: WrittenPath): WrittenPath | undefined {
  const { path } = written;
  const isName = /[\p{L}\p{N}]/u.test(path) && !/\p{Cc}/u.test(path) && path.length <= MAX_LENGTH;
  return isName && !ELSEWHERE.test(path) ? written : undefined;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Of a Markdown link or image. */
export function pathInAddress(address: string): WrittenPath | undefined {
  const { path, line } = splitLine(address.replace(FILE_URL, ''));
  return ifLocal({ path: decoded(path.replace(/[?#].*/s, '')), line });
}

/** Of a code span that may be a path. Only the machine can tell `main.js` from `foo.bar`. */
export function pathInCode(code: string): WrittenPath | undefined {
  if (FILE_URL.test(code)) return pathInAddress(code);
  // pytest names a test after its file.
  const written = splitLine(code.trim().replace(/(?<=\.\w+)::\S+$/, ''));
  const { path, line } = written;
  return line || path.includes('/') || EXTENSION.test(path) || /^[A-Z]\w+file$/.test(path)
    ? ifLocal(written)
    : undefined;
}

/** Prose, split at each word that may be a path. */
export function pathsInProse(prose: string): { text: string; written?: WrittenPath }[] {
  const parts: ReturnType<typeof pathsInProse> = [];
  for (const text of prose.split(WORD)) {
    const word = splitLine(text.replace(FILE_URL, ''));
    // Not `e.g`, but `src/a.c`.
    const written = EXTENSION.test(word.path) && !/^(?:\w\.)+\w$/.test(text) ? ifLocal(word) : undefined;
    const last = parts.at(-1);
    if (!written && last && !last.written) last.text += text;
    else if (text) parts.push({ text, written });
  }
  return parts;
}

export function namesPicture({ path }: WrittenPath): boolean {
  return PICTURE.test(path);
}

/** For when the machine cannot be asked. */
export function isClearlyPath(written: WrittenPath): boolean {
  const { path, line } = written;
  // Not a command, a pattern or `example.com:8080`.
  if (!EXTENSION.test(path) || /[\s*{}$=]|^[\w.-]+\.(?:com|org|net|io|dev|local)(?:\/|$)/.test(path)) return false;
  return line !== undefined || path.includes('/') || namesPicture(written);
}
