import { claudeHookHandlers } from './claude/hook-handlers.ts';
import { codexHookHandlers } from './codex/approvals.ts';
import type { HookHandlers } from './hook-handler.ts';

/** Listed apart from the engines, so that the hook program can be built without them and start quickly. */
export const HOOK_HANDLERS: HookHandlers[] = [claudeHookHandlers, codexHookHandlers];
