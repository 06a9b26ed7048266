import { mkdirSync } from 'node:fs';
import { Failure, type ModelBriefing, type Params, type Result, type RunnerMethods } from '@farhand/protocol';
import type { Logger } from 'pino';
import type { ChatModel } from '../engines/engine.ts';
import { locateEngine } from '../engines/lookup.ts';
import type { Server } from '../reporting/server.ts';
import { statePath } from '../state/layout.ts';
import type { Machine } from '../state/machine.ts';

const MAX_AT_ONCE = 8;

/** The chat models that one link has started. They end with it, and the server starts them again. */
export class ChatModels {
  readonly #machine: Machine;
  readonly #server: Server;
  readonly #log: Logger;
  readonly #running = new Map<string, Promise<ChatModel>>();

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
      if (this.#running.size >= MAX_AT_ONCE)
        throw new Failure('busy', `That machine is answering ${MAX_AT_ONCE} chats already. Try again shortly.`);
      this.#running.set(modelId, this.#start(modelId, briefing));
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

  async #start(modelId: string, briefing: ModelBriefing): Promise<ChatModel> {
    const { home, env, runtime } = this.#machine;
    const { engine, file } = locateEngine(home, briefing.engine, env);
    if (!engine.startChatModel) throw new Failure('unsupported_engine', `${engine.label} cannot be a chat's model.`);
    const cwd = statePath(home, 'chat');
    mkdirSync(cwd, { recursive: true, mode: 0o700 });
    const onText = (text: string): void =>
      void this.#server
        .request('model.text', { modelId, text })
        .catch((err: unknown) => this.#log.debug({ err }, 'A piece of a reply was not sent.'));
    return engine.startChatModel({ file, node: runtime.node.find(), cwd, env, id: modelId, briefing, onText });
  }
}
