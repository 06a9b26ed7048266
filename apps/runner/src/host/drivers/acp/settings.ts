import type { ClientContext, SessionConfigOption, SessionModeState } from '@agentclientprotocol/sdk';
import { findChoice, type Readings, someChoices } from '@farhand/protocol';
import { asObject, asObjects, asString } from '../../../transcripts/json.ts';
import { AgentFault } from './budget.ts';

type Kind = 'model' | 'mode';

interface Setting {
  current: string;
  offered: string[];
  /** Set if it is one of the agent's config options. Older agents have a method for each kind. */
  configId?: string;
}

/** The part of an answer or an update that tells of the model and the mode. */
export interface SettingsReport {
  configOptions?: SessionConfigOption[] | null;
  modes?: SessionModeState | null;
  models?: unknown;
}

const idsIn = (list: unknown, field: string): string[] =>
  asObjects(list).flatMap((item) => asString(item[field]) || []);

/** The model and the mode of the agent's session: what it offers, what it last reported, and changing them. */
export class Settings {
  readonly #settings: Partial<Record<Kind, Setting>> = {};
  readonly #onChange: (readings: Readings) => void;

  constructor(onChange: (readings: Readings) => void) {
    this.#onChange = onChange;
  }

  current(kind: Kind): string | undefined {
    return this.#settings[kind]?.current;
  }

  offered(kind: Kind): string[] {
    return this.#settings[kind]?.offered ?? [];
  }

  hear({ configOptions, modes, models }: SettingsReport): void {
    const { currentModelId, availableModels } = asObject(models);
    if (models)
      this.#settings.model = { current: asString(currentModelId), offered: idsIn(availableModels, 'modelId') };
    if (modes) this.#settings.mode = { current: modes.currentModeId, offered: idsIn(modes.availableModes, 'id') };
    for (const kind of ['model', 'mode'] as const) {
      const option = configOptions?.find(({ category, id }) => (category ?? id) === kind);
      if (option?.type !== 'select') continue;
      const flat = asObjects(option.options).flatMap((each) => ('group' in each ? asObjects(each.options) : each));
      this.#settings[kind] = { current: option.currentValue, offered: idsIn(flat, 'value'), configId: option.id };
    }
    this.#report();
  }

  changedTo(kind: Kind, value: string): void {
    this.#settings[kind] = { offered: [], ...this.#settings[kind], current: value };
    this.#report();
  }

  /** It returns once the agent has confirmed the change. */
  async change(agent: ClientContext, sessionId: string, kind: Kind, wanted: string): Promise<void> {
    const { offered = [], configId, current } = this.#settings[kind] ?? {};
    if (current === wanted) return;
    const value = findChoice(offered, wanted);
    const some = offered.length > 0 ? someChoices(offered, wanted) : 'no choice';
    if (!value) throw new AgentFault(`does not offer the ${kind} ${wanted} here. It offers: ${some}.`);
    if (configId) this.hear(await agent.request('session/set_config_option', { sessionId, configId, value }));
    else {
      await agent.request(`session/set_${kind}`, { sessionId, [`${kind}Id`]: value });
      this.changedTo(kind, value);
    }
    if (this.current(kind) !== value) throw new AgentFault(`did not change its ${kind} to ${value}.`);
  }

  #report(): void {
    this.#onChange({ model: this.current('model') || undefined, mode: this.current('mode') || undefined });
  }
}
