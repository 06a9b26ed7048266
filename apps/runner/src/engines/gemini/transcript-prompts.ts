import { type ParsedEvent, userInput } from '../../transcripts/format.ts';
import { asObjects, asString, type Json, textOf } from '../../transcripts/json.ts';
import type { NamePictures } from '../../transcripts/pictures.ts';

/** What Gemini itself tells the model, in the person's name. */
const INJECTED = [
  /^\s*<(?:session_context|hook_context|state_snapshot)>/,
  /<\/state_snapshot>[\s`]*$/,
  /^\[System: You /,
  /^System: Potential loop detected\. /,
  /^User has manually exited Plan Mode\. Switching to /,
  /^Here is (?:a summary of changes in )?the user's editor context/,
];
const SHELL_RECORD =
  /^I ran the following shell command:\n```sh\n([\s\S]*?)\n```\n\nThis produced the following result:\n```\n([\s\S]*)\n```$/;
const SHELL_FAILED = /^Command (?:exited with code|terminated by signal|was cancelled)/;

function ownWords(content: unknown): string {
  const parts = typeof content === 'string' ? [{ text: content }] : asObjects(content);
  if (parts.some((part) => 'functionResponse' in part)) return '';
  return textOf(parts.filter(({ text }) => !INJECTED.some((pattern) => pattern.test(asString(text)))));
}

/** Empty for a message that no person typed. Where `@file` or a command was expanded, what they typed is kept apart. */
export function typedText({ content, displayContent }: Json): string {
  const sent = ownWords(content);
  if (!sent || !displayContent) return sent;
  // When Gemini makes the model go on, it repeats the turn's prompt as what to display.
  return sent === 'Please continue.' ? '' : ownWords(displayContent);
}

export function readPrompt(message: Json, name: NamePictures): ParsedEvent[] {
  const text = typedText(message);
  const [, command, output] = SHELL_RECORD.exec(text)?.map((part) => part.replace(/\\([\\`])/g, '$1')) ?? [];
  if (command === undefined || output === undefined)
    return userInput('prompt', text, text ? name(message.content) : {});
  const data = { text: output, isError: SHELL_FAILED.test(output) };
  return [...userInput('command', `!${command}`), { event: { type: 'command.output', data } }];
}
