/** However they are escaped, it takes some of these as a pattern and others as a path outside the folder. */
const MISREAD = /["*?[\]{}\\]/;

export function mention(path: string): string | undefined {
  return MISREAD.test(path) ? undefined : `@${path.replace(/[ ();,|$`'#&<>!~]|\.$/g, '\\$&')}`;
}
