/** An org's Slack and Telegram bots. See `access-rules.ts`. */
export const BOT_RULES = {
  member: 'GET /v1/bots, POST /v1/bots/{id}/link, DELETE /v1/bots/{id}/link',
  admin: 'POST /v1/bots, POST /v1/bots/{id}/test, DELETE /v1/bots/{id}',
};
