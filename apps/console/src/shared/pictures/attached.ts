import { isPictureName } from '@farhand/protocol';

/** The end of an attachment's path on its machine, whether it stands in backticks, in a shell's quotes or bare. */
const ATTACHMENT = /\/sessions\/([\da-f-]{36})\/attachments\/([\p{L}\p{M}\p{N}._-]*[\p{L}\p{N}])/gu;

/** The pictures that a message's text gives by path. Each belongs to the session that it was uploaded to. */
export function attachedIn(text: string): { id: string; name: string }[] {
  return [...text.matchAll(ATTACHMENT)].flatMap(([, id = '', name = '']) => (isPictureName(name) ? { id, name } : []));
}

/** A message without the lines that give its pictures to the agent, since those are drawn. It is never left empty. */
export function withoutAttachedPictures(text: string): string {
  const words = text.replace(/^Attached file: `[^`\n]*`$\n?/gm, (line) => (attachedIn(line)[0] ? '' : line));
  return words === text ? text : words.trim() || 'Attached:';
}
