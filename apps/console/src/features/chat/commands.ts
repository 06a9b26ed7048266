import { CHAT_COMMANDS } from '@farhand/protocol';

export type ChatCommand = (typeof CHAT_COMMANDS)[number];

/** The commands that `text` could become, for as long as it is only a slash and part of a name. */
export function matchingCommands(text: string): ChatCommand[] {
  const typed = /^\s*\/(\w*)$/.exec(text)?.[1]?.toLowerCase();
  return typed === undefined ? [] : CHAT_COMMANDS.filter(({ name }) => name.startsWith(typed));
}

/** Whether `text` already is this command, and the command has no argument outside brackets. */
export function isComplete(text: string, command: ChatCommand): boolean {
  return text.trim().toLowerCase() === command.usage.replace(/ \[.*?\]/g, '');
}
