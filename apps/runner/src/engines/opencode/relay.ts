import { randomUUID } from 'node:crypto';
import type { AdapterLink } from '../../host/acp-adapter.ts';
import { asObject, asObjects, asString, type Json, textOf } from '../../transcripts/json.ts';
import { Activity } from './activity.ts';
import { Approvals, type AskParts } from './approvals.ts';
import type { RulesByAgent } from './launch.ts';
import { type Mode, Modes } from './modes.ts';
import { askQuestions } from './questions.ts';
import { modelsIn, NO_PROVIDER, refusalOf, type Standing } from './refusals.ts';
import { asksFirst, type Rule } from './rules.ts';
import type { Server } from './server.ts';
import type { ServerEvent } from './server-events.ts';
import { Turn } from './turn.ts';

const OWN_ID = 'farhand-agent';
const OPENING = ['session/new', 'session/load', 'session/resume'];
/** OpenCode takes it, and does not list it. */
const COMPACT = { name: 'compact', description: 'Summarize the conversation to free up context' };

/** Passes ACP between the host and OpenCode, and adds what only OpenCode's server says. */
export class Relay {
  readonly #link: AdapterLink;
  readonly #parts: AskParts;
  readonly #approvals: Approvals;
  readonly #standing: Omit<Standing, 'mode'> = { commands: undefined, notAsking: [], missingModel: undefined };
  /** The host's requests that OpenCode has not answered, and the relay's own that the host has not, by id. */
  readonly #requests = new Map<unknown, { method: string; params: Json }>();
  readonly #asks = new Map<unknown, (answer: unknown) => void>();
  #turn: Turn | undefined;

  constructor(link: AdapterLink, server: Server, rules: RulesByAgent) {
    this.#link = link;
    this.#parts = {
      server,
      rules,
      activity: new Activity(link),
      modes: new Modes(),
      askHost: (method, params) => this.#askHost(method, params),
      isStopping: () => this.#turn?.isStopping ?? true,
    };
    this.#approvals = new Approvals(this.#parts);
  }

  fromHost(message: Json): void {
    const [{ id }, method, params] = [message, asString(message.method), asObject(message.params)];
    const { modes, activity } = this.#parts;
    if (!method && this.#asks.has(id)) {
      this.#asks.get(id)?.(message.result);
      this.#asks.delete(id);
      return;
    }
    if (method === 'session/prompt') {
      const error = refusalOf(textOf(params.prompt), { ...this.#standing, mode: modes.current });
      if (error) {
        this.#link.toHost({ jsonrpc: '2.0', id, error });
        return;
      }
      this.#turn = new Turn(id, activity.sessionId, this.#link);
    } else if (method && id !== undefined) this.#requests.set(id, { method, params });
    if (method === 'session/cancel' && this.#turn) this.#turn.isStopping = true;
    const value = params.configId === 'mode' && modes.agentFor(params.value as Mode);
    this.#link.toAgent(value ? { ...message, params: { ...params, value } } : message);
  }

  async fromAgent(message: Json): Promise<void> {
    // The same request comes from the server, and is answered there.
    if (message.method === 'session/request_permission') return;
    if (message.id === OWN_ID) return;
    const passed = message.method ? this.#told(message) : await this.#answered(message).catch(this.#fail);
    if (!passed) return;
    this.#link.toHost(passed);
    this.#parts.activity.passedOn(asObject(asObject(passed.params).update));
  }

  #told(message: Json): Json | undefined {
    const update = asObject(asObject(message.params).update);
    this.#parts.modes.translate(update);
    // That is its kind for a subagent's task, which the tool's own name says better.
    if (update.kind === 'think') update.kind = 'other';
    if (update.sessionUpdate === 'available_commands_update') {
      const listed = asObjects(update.availableCommands);
      const commands = listed.some(({ name }) => name === COMPACT.name) ? listed : [...listed, COMPACT];
      update.availableCommands = commands;
      this.#standing.commands = commands.map(({ name }) => asString(name));
    }
    return this.#parts.activity.isSummary(update.messageId) ? undefined : message;
  }

  async #answered(message: Json): Promise<Json> {
    const { jsonrpc, id } = message;
    if (this.#turn && this.#turn.id === id) {
      const outcome = await this.#turn.outcome(message);
      if (this.#turn.isStopping) this.#approvals.forgetOpen();
      this.#turn = undefined;
      return { jsonrpc, id, ...outcome };
    }
    const request = this.#requests.get(id);
    this.#requests.delete(id);
    if (!request || !message.result) return message;
    const [{ method, params }, result] = [request, asObject(message.result)];
    this.#parts.modes.translate(result, params.configId === 'mode' ? (params.value as Mode) : undefined);
    if (params.configId === 'model') this.#standing.missingModel = undefined;
    if (!OPENING.includes(method)) return message;
    if (modelsIn(result).length === 0) return { jsonrpc, id, error: NO_PROVIDER };
    await this.#opened(asString(result.sessionId ?? params.sessionId), result);
    return message;
  }

  async #opened(sessionId: string, result: Json): Promise<void> {
    const { server, activity, modes } = this.#parts;
    activity.sessionId = sessionId;
    // Over ACP it passes over a default agent that can also be a subagent, and that agent's rules with it.
    const params = { sessionId, configId: 'mode', value: modes.agentFor(modes.current) };
    this.#link.toAgent({ jsonrpc: '2.0', id: OWN_ID, method: 'session/set_config_option', params });
    const agents = await server.read<{ name: string; permission: Rule[] }[]>('/agent');
    this.#standing.notAsking = agents.filter(({ permission }) => !asksFirst(permission)).map(({ name }) => name);
    const { model } = await server.read<{ model?: string }>('/config');
    if (result.sessionId && model && !modelsIn(result).includes(model)) this.#standing.missingModel = model;
    this.#follow(await server.events()).catch(this.#fail);
  }

  async #follow(events: AsyncIterable<ServerEvent>): Promise<void> {
    for await (const event of events) {
      this.#parts.activity.hear(event);
      this.#turn?.hear(event);
      const { type, properties } = event;
      if (type === 'permission.asked') this.#approvals.asked(properties).catch(this.#fail);
      if (type === 'permission.replied') this.#approvals.settled(properties.requestID);
      if (type === 'question.asked') askQuestions(properties, this.#parts).catch(this.#fail);
    }
    throw new Error('its server stopped sending events');
  }

  #askHost<Answer>(method: string, params: Json): Promise<Answer | undefined> {
    const [id, { sessionId }] = [randomUUID(), this.#parts.activity];
    this.#link.toHost({ jsonrpc: '2.0', id, method, params: { ...params, sessionId } });
    return new Promise((resolve) => this.#asks.set(id, (answer) => resolve(answer as Answer | undefined)));
  }

  readonly #fail = (error: Error): undefined => {
    this.#link.fail(`could not be followed: ${error.message}.`);
    return undefined;
  };
}
