import type { Observation } from '../engines/engine.ts';
import { STEERING_HOOK } from '../timeline/own-command.ts';
import { asCount, asId } from '../transcripts/json.ts';

/** What a daemon that is killed now would leave half done. */
export type Unfinished = {
  /** The mode that it is on its way to. Those on the way may be looser. */
  mode?: string;
  /** How many characters of a command are in the input box. */
  typed?: number;
  /** That command has been entered, and its list may be open. */
  entered?: true;
};

/** At first that is a mode which has no flag. A person who has pressed a key since then has taken over. */
export function unfinishedIn({ hooks, record, state }: Observation): Unfinished {
  const call = hooks.get(STEERING_HOOK);
  if (!call) return { mode: record.modeToEnter };
  if (state.keyAt > call.at) return {};
  return { mode: asId(call.payload.mode) || undefined, typed: asCount(call.payload.typed) || undefined };
}
