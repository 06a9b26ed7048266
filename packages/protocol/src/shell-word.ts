/** Quoted, so that a POSIX shell reads it as one word and as nothing but text. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
