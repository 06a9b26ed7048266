import type { Turn } from '@farhand/protocol';

const PROMPT_CHARACTERS = 60;

/** The start of a turn's prompt, on one line. */
export function promptWords({ prompt }: Turn): string {
  const characters = [...(prompt?.trim().replace(/\s+/g, ' ') || 'Begun by the agent')];
  return characters.slice(0, PROMPT_CHARACTERS).join('') + (characters.length > PROMPT_CHARACTERS ? '…' : '');
}
