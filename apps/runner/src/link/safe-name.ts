/** Each may take four bytes, and a name has 255. */
const KEPT_CHARACTERS = 50;

/** Nothing in it means anything to a path, a shell or a terminal. A long name keeps its end, which has its type. */
export function safeName(name: string): string {
  const last = name.normalize().split(/[/\\]/).at(-1) ?? '';
  const plain = last.trim().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '-');
  return (
    [...plain]
      .slice(-KEPT_CHARACTERS)
      .join('')
      .replace(/^[.-]+|[.-]+$/g, '') || 'file'
  );
}
