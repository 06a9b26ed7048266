import { Bot, BotTokens, LinkCode, LinkRequest } from '../bots.ts';
import { Page } from '../pages.ts';
import type { RouteTable } from './spec.ts';

export const BOT_ROUTES = {
  'GET /v1/bots': {
    id: 'listBots',
    summary: "The org's Slack and Telegram bots, and your account with each",
    result: Page(Bot),
  },
  'POST /v1/bots': {
    id: 'saveBot',
    summary: "Test a bot's tokens and store them, in place of any that the org has for that app",
    role: 'admin',
    body: BotTokens,
    result: Bot,
  },
  'POST /v1/bots/{id}/test': {
    id: 'testBot',
    summary: 'Test its stored tokens. What is wrong is in `problem`',
    role: 'admin',
    result: Bot,
  },
  'DELETE /v1/bots/{id}': { id: 'removeBot', summary: 'Remove a bot, and every link to it', role: 'admin' },
  'POST /v1/bots/{id}/link': {
    id: 'createLinkCode',
    summary: 'A one-time code that links your account in that app',
    body: LinkRequest,
    result: LinkCode,
  },
  'DELETE /v1/bots/{id}/link': { id: 'unlinkAccount', summary: 'Unlink your account in that app' },
} as const satisfies RouteTable;
