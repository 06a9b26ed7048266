import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Tenant } from '../support/tenant.ts';
import { until } from '../support/wait.ts';

const USAGE = { input_tokens: 100, output_tokens: 20, cache_read_input_tokens: 1000, cache_creation_input_tokens: 0 };

/** A Claude Code transcript in the first repo, written by hand: a rich timeline with no CLI. */
export class Transcript {
  readonly id: string;
  readonly tenant: Tenant;
  file: string;
  private parentUuid: string | null = null;
  private extra = {};

  constructor(tenant: Tenant, id: string = randomUUID()) {
    const { CLAUDE_CONFIG_DIR, HOME } = tenant.machine.env;
    const project = tenant.repo.path.replace(/[^a-z0-9]/gi, '-');
    this.id = id;
    this.tenant = tenant;
    this.file = join(CLAUDE_CONFIG_DIR ?? `${HOME}/.claude`, 'projects', project, `${id}.jsonl`);
    mkdirSync(dirname(this.file), { recursive: true });
  }

  write(entry: object): this {
    const { parentUuid, id: sessionId } = this;
    const uuid = randomUUID();
    const place = { uuid, parentUuid, sessionId, cwd: this.tenant.repo.path, timestamp: new Date().toISOString() };
    appendFileSync(this.file, `${JSON.stringify({ ...place, ...this.extra, ...entry })}\n`);
    this.parentUuid = uuid;
    return this;
  }

  prompt = (content: unknown) => this.write({ type: 'user', message: { role: 'user', content } });
  reply = (text: string) => this.block({ type: 'text', text });
  think = (thinking: string) => this.block({ type: 'thinking', thinking });
  call = (id: string, name: string, input: unknown) => this.block({ type: 'tool_use', id, name, input });
  result = (id: string, content: string, failed = false) =>
    this.prompt([{ type: 'tool_result', tool_use_id: id, content, is_error: failed }]);

  /** Prompts that read `line 1` and so on, one event each. */
  lines(first: number, last: number): this {
    for (let number = first; number <= last; number++) this.prompt(`line ${number}`);
    return this;
  }

  subagent(toolUseId: string): Transcript {
    const agent = new Transcript(this.tenant, this.id);
    agent.file = join(dirname(this.file), this.id, 'subagents', `agent-${toolUseId}.jsonl`);
    agent.extra = { isSidechain: true, agentId: toolUseId };
    mkdirSync(dirname(agent.file), { recursive: true });
    writeFileSync(agent.file.replace(/jsonl$/, 'meta.json'), JSON.stringify({ toolUseId }));
    return agent;
  }

  /** The id of the session that watches it, once the server has at least this many events. */
  async watch(events = 1): Promise<string> {
    const { api, repo } = this.tenant;
    const { id } = (await api.post(`/v1/repos/${repo.id}/conversations/${this.id}/watch`)).body;
    await until(`${events} events`, async () => {
      return (await api.get(`/v1/sessions/${id}/events?after=${events - 1}&limit=1`)).body.items.length > 0;
    });
    return id;
  }

  private block(block: object): this {
    const message = { id: randomUUID(), role: 'assistant', model: 'scripted', content: [block], usage: USAGE };
    return this.write({ type: 'assistant', message });
  }
}
