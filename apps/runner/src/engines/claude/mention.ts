/** Bare, a path ends at a space and loses its last characters unless they are ASCII. A `#` begins a range of lines. */
export function mention(path: string): string | undefined {
  if (/["#]/.test(path)) return undefined;
  return /^[\w./-]*\w$/.test(path) ? `@${path}` : `@"${path}"`;
}
