import type { PermissionOption, RequestPermissionResponse } from '@agentclientprotocol/sdk';
import type { Json } from '../../transcripts/json.ts';
import type { Activity } from './activity.ts';
import type { RulesByAgent } from './launch.ts';
import type { Modes } from './modes.ts';
import { decide, type Rule } from './rules.ts';
import type { Server } from './server.ts';
import type { PermissionAsked } from './server-events.ts';
import { askedCall } from './tool-calls.ts';

export interface AskParts {
  server: Server;
  activity: Activity;
  modes: Modes;
  /** As the user's settings have them. */
  rules: RulesByAgent;
  askHost<Answer>(method: string, params: Json): Promise<Answer | undefined>;
  /** The turn is being stopped, which ends each of its requests. */
  isStopping(): boolean;
}

function optionsFor({ permission, always }: PermissionAsked): PermissionOption[] {
  const name = `Always allow ${permission}: ${always.join(', ')}`;
  return [
    { optionId: 'once', kind: 'allow_once', name: 'Allow once' },
    ...(always.length > 0 ? [{ optionId: 'always', kind: 'allow_always' as const, name }] : []),
    { optionId: 'reject', kind: 'reject_once', name: 'Reject' },
  ];
}

/** Answers OpenCode's requests for permission, one at a time. Over ACP a subagent's never arrive, and it waits for ever. */
export class Approvals {
  readonly #parts: AskParts;
  readonly #open = new Set<string>();
  /** Kept here, because OpenCode's own "always" overrules the user's `deny` and the plan agent's. */
  readonly #granted: Rule[] = [];
  #queue: Promise<void> = Promise.resolve();

  constructor(parts: AskParts) {
    this.#parts = parts;
  }

  async asked(request: PermissionAsked): Promise<void> {
    this.#open.add(request.id);
    if (this.#isAllowed(request)) return this.#reply(request, 'once');
    this.#queue = this.#queue.then(() => this.#ask(request));
    return this.#queue;
  }

  /** One refusal also settles the session's other requests. */
  settled(id: string): void {
    this.#open.delete(id);
  }

  forgetOpen(): void {
    this.#open.clear();
  }

  #isAllowed({ sessionID, permission, patterns }: PermissionAsked): boolean {
    const { modes, rules, activity } = this.#parts;
    if (modes.current === 'plan') return false;
    const own = modes.current === 'configured' ? (rules.get(activity.agentOf(sessionID) ?? '') ?? []) : [];
    return patterns.every((subject) => decide([...own, ...this.#granted], permission, subject) === 'allow');
  }

  async #ask(request: PermissionAsked): Promise<void> {
    const { activity, askHost, isStopping } = this.#parts;
    const { id, permission, always, tool } = request;
    const part = tool && (await activity.shown(tool.callID));
    if (!this.#open.has(id)) return;
    if (this.#isAllowed(request)) return this.#reply(request, 'once');
    const params = { toolCall: askedCall(request, part), options: optionsFor(request) };
    const { outcome } = (await askHost<RequestPermissionResponse>('session/request_permission', params)) ?? {};
    const chosen = outcome?.outcome === 'selected' ? outcome.optionId : undefined;
    if (chosen === 'always')
      this.#granted.push(...always.map((pattern): Rule => ({ permission, pattern, action: 'allow' })));
    if (chosen || !isStopping())
      await this.#reply(request, chosen === 'once' || chosen === 'always' ? 'once' : 'reject');
  }

  async #reply({ id }: PermissionAsked, reply: 'once' | 'reject'): Promise<void> {
    if (this.#open.has(id)) await this.#parts.server.answer(`/permission/${id}/reply`, { reply });
  }
}
