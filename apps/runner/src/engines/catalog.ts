// With hook-catalog.ts, the only file outside an engine's own folder that names it.
import type { AgentHabits } from '../host/acp-contract.ts';
import { UNTESTED_AGENTS } from './acp/agents.ts';
import { acpEngine } from './acp/engine.ts';
import { claude } from './claude/engine.ts';
import { codex } from './codex/engine.ts';
import type { Engine } from './engine.ts';
import { geminiHabits } from './gemini/acp-habits.ts';
import { gemini } from './gemini/engine.ts';
import { opencode, opencodeHabits } from './opencode/engine.ts';
import { shell } from './shell/engine.ts';

/** In order of preference for a repo's default. */
export const BUILT_IN: Engine[] = [
  claude,
  codex,
  gemini,
  opencode,
  shell,
  ...UNTESTED_AGENTS.map((agent) => acpEngine({ ...agent, untested: true })),
];

/** Known by what an agent calls itself, so they also hold for one that was added under another name. */
export const AGENT_HABITS: AgentHabits[] = [geminiHabits, opencodeHabits];

/** Every machine has this one. */
export const FALLBACK_ENGINE: Engine = shell;
