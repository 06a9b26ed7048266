import type { Engine } from './engine.ts';

/** Text that some agent would run as a command and not pass to its model. Some ignore a leading space. */
const MAY_BE_COMMAND = /^\s*(?:[!/]|(?:exit|quit|:w?q!?|\?)\s*$)/i;

/** Only a person can send an agent one of its own commands, so a tool's text gets a word in front. */
export function asText(engine: Engine, text: string): string {
  return engine.agent && (MAY_BE_COMMAND.test(text) || engine.isCommand(text)) ? `Message: ${text}` : text;
}
