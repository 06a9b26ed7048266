/** The lines that a person added to the brief that Farhand `made`, or changed in it. */
export function addedToBrief(made: string, edited: string): string {
  const lines = made.split('\n').map((line) => line.trim());
  const known = new Set(lines.filter(Boolean));
  // People type at the very start or end, often on the line that is there.
  const body = edited.replace(lines[0] ?? '', '').replace(lines.at(-1) ?? '', '');
  return body
    .split('\n')
    .filter((line) => !known.has(line.trim()))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
