// The one file outside an engine's own folder that names it.
import { claude } from './claude/engine.ts';
import { claudeHookHandlers } from './claude/hook-handlers.ts';
import { codexHookHandlers } from './codex/approvals.ts';
import { codex } from './codex/engine.ts';
import type { Engine } from './engine.ts';
import { gemini } from './gemini/engine.ts';
import type { HookHandlers } from './hook-handler.ts';
import { shell } from './shell/engine.ts';

/** In order of preference for a repo's default. */
export const BUILT_IN: Engine[] = [claude, codex, gemini, shell];

/** Every machine has this one. */
export const FALLBACK_ENGINE: Engine = shell;

/** Listed apart from the engines, so that the hook program can be built without them and start quickly. */
export const HOOK_HANDLERS: HookHandlers[] = [claudeHookHandlers, codexHookHandlers];
