import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import JSON5 from 'json5';
import type { AdapterLaunch } from '../../host/acp-adapter.ts';
import { asObject, type Json } from '../../transcripts/json.ts';
import { askingFirst, type Rule } from './rules.ts';

/** A name and its kind on one line, and then its rules as JSON. */
const LISTED_AGENT = /^(.+) \((?:primary|subagent|all)\)\n {2}(\[\n[\s\S]*?\n\])$/gm;

export type RulesByAgent = Map<string, Rule[]>;

/** OpenCode's own account of each agent's rules, from all of its settings. */
export async function readRules(launch: AdapterLaunch): Promise<RulesByAgent> {
  const folder = await mkdtemp(join(tmpdir(), 'farhand-agents-'));
  const list = join(folder, 'list');
  try {
    // Into a pipe, it exits before a long list is written.
    await launch.run({ ...launch, file: '/bin/sh', args: ['-c', 'exec "$0" agent list >"$1"', launch.file, list] });
    const listed = [...(await readFile(list, 'utf8')).matchAll(LISTED_AGENT)];
    return new Map(listed.map(([, name = '', rules = '']) => [name, JSON.parse(rules)]));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export function parseOwn(content: string | undefined): Json {
  try {
    return asObject(JSON5.parse(content?.trim() || '{}'));
  } catch {
    // The parser's words may quote a key.
    throw new Error('OPENCODE_CONFIG_CONTENT is not JSON. Put each {env:NAME} in it inside quotes.');
  }
}

/** The user's own OPENCODE_CONFIG_CONTENT, with rules under which every agent asks first. */
export function askingConfig({ env, attachments }: AdapterLaunch, rules: RulesByAgent): string {
  const own = parseOwn(env.OPENCODE_CONFIG_CONTENT);
  const agent = { ...asObject(own.agent) };
  // The new rules restate all of the old, so they may replace some.
  for (const [name, its] of rules)
    agent[name] = { ...asObject(agent[name]), permission: askingFirst(its, attachments) };
  return JSON.stringify({ ...own, agent });
}
