import { asObjects, type Json } from '../../transcripts/json.ts';

/** Under `configured`, OpenCode's own settings say what asks. By default nearly nothing does. */
export const MODES = ['ask', 'plan', 'configured'] as const;
export type Mode = (typeof MODES)[number];

/** OpenCode offers its agents as modes, which say nothing of what asks. This offers Farhand's in their place. */
export class Modes {
  current: Mode = 'ask';
  /** The user's default agent, which OpenCode lists first. */
  #working: string | undefined;

  agentFor(mode: Mode): string | undefined {
    return mode === 'plan' ? mode : this.#working;
  }

  /** Rewrites the `configOptions` of an answer or an update. `asked` is the mode that it confirms. */
  translate(report: Json, asked?: Mode): void {
    const option = asObjects(report.configOptions).find(({ id }) => id === 'mode');
    if (!option) return;
    const agents = asObjects(option.options).map(({ value }) => String(value));
    this.#working = agents.find((agent) => agent !== 'plan');
    this.current = option.currentValue === 'plan' ? 'plan' : (asked ?? this.current);
    const offered = MODES.filter((mode) => agents.includes(this.agentFor(mode) ?? ''));
    Object.assign(option, { currentValue: this.current, options: offered.map((value) => ({ value, name: value })) });
  }
}
