import { AUTH_REQUIRED } from '../../host/acp-contract.ts';
import { asObjects, asString, type Json } from '../../transcripts/json.ts';
import type { Mode } from './modes.ts';

const INVALID_PARAMS = -32602;

/** What is known of OpenCode when a prompt is about to go. */
export interface Standing {
  mode: Mode;
  /** Undefined until it has listed them. */
  commands: string[] | undefined;
  /** The agents whose rules something changed after Farhand had set them. */
  notAsking: string[];
  /** The model in the user's settings, if OpenCode has put another in its place. */
  missingModel: string | undefined;
}

export function modelsIn({ configOptions }: Json): string[] {
  const option = asObjects(configOptions).find(({ id }) => id === 'model');
  return asObjects(option?.options).map(({ value }) => asString(value));
}

export const NO_PROVIDER: Json = { code: AUTH_REQUIRED, message: 'it has no provider of models' };

/** The error for a prompt that OpenCode would drop in silence, run without asking, or send to a model that nobody chose. */
export function refusalOf(text: string, { mode, commands, notAsking, missingModel }: Standing): Json | undefined {
  const invalid = (message: string): Json => ({ code: INVALID_PARAMS, message });
  const command = /^\s*\/(\S+)/.exec(text)?.[1];
  if (command && commands && !commands.includes(command)) return invalid(`OpenCode has no command /${command}.`);
  if (missingModel) {
    const message = `OpenCode cannot use ${missingModel}, the model in its settings. Choose another, or sign in.`;
    return { code: AUTH_REQUIRED, message };
  }
  if (mode === 'configured') return undefined;
  if (command && text.includes('!`'))
    return invalid('After a command, OpenCode runs !`…` in a shell without asking. Leave that out.');
  if (notAsking.length === 0) return undefined;
  const cause = `A plugin or a managed setting keeps these OpenCode agents from asking first: ${notAsking.join(', ')}.`;
  return invalid(`${cause} Remove it, or use the mode "configured".`);
}
