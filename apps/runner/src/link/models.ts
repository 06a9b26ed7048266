import { Failure, type Params, type Result, type RunnerMethods } from '@farhand/protocol';
import type { Logger } from 'pino';
import type { HeadlessClaude } from '../engines/claude/headless.ts';
import type { Machine } from '../sessions/launch.ts';
import type { Server } from './server.ts';

const MOST_AT_ONCE = 8;

/** The headless models that one link has started. They end with it, and the server starts them again. */
export class Models {
  readonly #machine: Machine;
  readonly #server: Server;
  readonly #log: Logger;
  readonly #running = new Map<string, Promise<HeadlessClaude>>();

  constructor(machine: Machine, server: Server, log: Logger) {
    this.#machine = machine;
    this.#server = server;
    this.#log = log;
  }

  async step({
    modelId,
    briefing,
    output,
  }: Params<RunnerMethods, 'model.step'>): Promise<Result<RunnerMethods, 'model.step'>> {
    if (briefing && !this.#running.has(modelId)) {
      if (this.#running.size >= MOST_AT_ONCE)
        throw new Failure('busy', `That machine is answering ${MOST_AT_ONCE} chats already. Try again shortly.`);
      const onText = (text: string): void =>
        void this.#server
          .request('model.text', { modelId, text })
          .catch((err: unknown) => this.#log.debug({ err }, 'A piece of a reply was not sent.'));
      // Loaded on first use, since it brings the MCP library with it.
      const loading = import('../engines/claude/headless.ts');
      this.#running.set(
        modelId,
        loading.then(({ HeadlessClaude }) => new HeadlessClaude(this.#machine, modelId, briefing, onText)),
      );
    }
    const model = await this.#running.get(modelId);
    if (!model) throw new Failure('unavailable', "The chat's model was cut off. Try again.");
    return model.step(output);
  }

  stop(modelId: string): void {
    this.#running.get(modelId)?.then(
      (model) => model.stop(),
      (err: unknown) => this.#log.debug({ err }, 'A model had not started.'),
    );
    this.#running.delete(modelId);
  }

  close(): void {
    for (const modelId of this.#running.keys()) this.stop(modelId);
  }
}
