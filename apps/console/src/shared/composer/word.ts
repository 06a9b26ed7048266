/** A command or a file's name that is being typed. `start` and `end` bound the text that a completion replaces. */
export type Word = { typed: string; start: number; end: number };

/** A command must come first, and a second slash makes it a path. */
const COMMAND = /^\s*(\/[^\s/]*)$/;
/** After a quote, a name may hold spaces. */
const FILE = /(?<=^|\s)@(?:"([^"\n]*)|([^\s"]*))$/;
const MAX_LENGTH = 300;

/** The word that ends at the caret, if it can be completed. */
export function wordAt(text: string, caret: number): Word | undefined {
  const before = text.slice(0, caret);
  const [command, file] = [COMMAND.exec(before), FILE.exec(before)];
  const typed = command?.[1] ?? (file && `@${file[1] ?? file[2]}`);
  // Space before a command is replaced too, since it would make the command plain text.
  return typed && typed.length <= MAX_LENGTH ? { typed, start: file?.index ?? 0, end: caret } : undefined;
}

/** One space follows the completion, and the caret follows that. */
export function replaceWord(text: string, { start, end }: Word, completion: string): { text: string; caret: number } {
  const head = `${text.slice(0, start)}${completion} `;
  return { text: head + text.slice(end).replace(/^ /, ''), caret: head.length };
}
