import { TOOL_SPECS } from '@farhand/protocol';
import { BOT_RULES } from './access-rules-bots.ts';
import { COMMENT_RULES } from './access-rules-comments.ts';
import { FILE_RULES } from './access-rules-files.ts';
import { FORWARD_RULES } from './access-rules-forward.ts';
import { MCP_SIGN_IN_RULES } from './access-rules-mcp-sign-in.ts';
import { ORG_RULES } from './access-rules-orgs.ts';
import { PICTURE_RULES } from './access-rules-pictures.ts';
import { PULL_REQUEST_RULES } from './access-rules-pull-requests.ts';
import { RECORD_RULES } from './access-rules-records.ts';
import { REVIEW_RULES } from './access-rules-review.ts';
import { SCHEDULE_RULES } from './access-rules-schedules.ts';
import { WEBHOOK_RULES } from './access-rules-webhooks.ts';

/**
 * Who may call each route, written apart from the code that decides it. A route that is missing here fails the tests.
 *
 * - `open`: needs no member. `member`: any member, for their own things. `admin`, `org-owner`: by role.
 * - `see`, `drive`, `own`: that right to the session in the path, and `…-repo` likewise.
 * - `private`: the thing in the path is never another member's to reach. `tool`: judged by the tool itself.
 */
export const RULES = {
  open: `
    GET /healthz, GET /readyz, GET /metrics, GET /v1/openapi.json, GET /v1/sign-in-options, POST /v1/sign-in, POST /v1/sign-up,
    POST /v1/sign-out, POST /v1/sign-in/oidc, GET /v1/auth/callback/oidc, POST /v1/invitations/preview,
    POST /v1/invitations/accept, POST /v1/device-logins, POST /v1/device-logins/token, POST /v1/link/token, GET /v1/link,
    GET /v1/preview-hosts, GET /install/farhand.tgz, GET /install/farhand.sh`,
  member: `
    GET /v1/live,
    GET /v1/ping/socket, GET /v1/me, PUT /v1/me/password, POST /v1/sign-in-links, POST /v1/device-logins/confirm,
    GET /v1/tokens, POST /v1/tokens, GET /v1/orgs, POST /v1/orgs, POST /v1/orgs/{id}/enter, GET /v1/org, GET /v1/members,
    GET /v1/runners, POST /v1/runners, GET /v1/repos, GET /v1/sessions, GET /v1/chats, POST /v1/chats, GET /v1/chat-model,
    POST /v1/chat-model/check,
    GET /v1/overview, GET /v1/overview/ended, GET /v1/runs, GET /v1/asks, GET /mcp, GET /v1/notifications, PATCH /v1/notifications,
    POST /v1/notifications/subscribe, POST /v1/notifications/unsubscribe, POST /v1/logins, GET /v1/chat-approvals`,
  admin: `
    PATCH /v1/org, GET /v1/org/export, GET /v1/org/runners, PATCH /v1/members/{id}, DELETE /v1/members/{id},
    GET /v1/invitations, POST /v1/invitations, DELETE /v1/invitations/{id}, GET /v1/audit, GET /v1/audit/export`,
  'org-owner': 'DELETE /v1/org',
  'admin-or-own': 'DELETE /v1/runners/{id}, POST /v1/runners/{id}/remove',
  'own-machine': `
    GET /v1/runners/{id}/checkouts, POST /v1/runners/{id}/repos, POST /v1/runners/{id}/clones,
    DELETE /v1/runners/{id}/clones/{cloneId}`,
  see: `
    GET /v1/sessions/{id}, GET /v1/sessions/{id}/events, GET /v1/sessions/{id}/events/stream,
    GET /v1/sessions/{id}/seen/socket,
    GET /v1/sessions/{id}/events/socket, GET /v1/sessions/{id}/screen, GET /v1/sessions/{id}/terminal,
    GET /v1/sessions/{id}/watchers, POST /v1/sessions/{id}/seen, GET /v1/sessions/{id}/messages,
    GET /v1/sessions/{id}/messages/{messageId}, GET /v1/runs/{id}, GET /v1/asks/{id}, GET /v1/sessions/{id}/turns,
    GET /v1/sessions/{id}/turns/{turnId}, GET /v1/sessions/{id}/todos, GET /v1/sessions/{id}/brief`,
  drive: `
    POST /v1/sessions/{id}/stop, POST /v1/sessions/{id}/messages, POST /v1/sessions/{id}/messages/{messageId}/cancel,
    POST /v1/sessions/{id}/messages/{messageId}/now, POST /v1/sessions/{id}/draft/clear, POST /v1/runs/{id}/stop,
    POST /v1/runs/{id}/pause,
    POST /v1/runs/{id}/resume, POST /v1/asks/{id}/answer, POST /v1/asks/{id}/send-now, PATCH /v1/sessions/{id},
    POST /v1/sessions/{id}/interrupt, GET /v1/sessions/{id}/ports, POST /v1/sessions/{id}/previews`,
  own: `
    DELETE /v1/sessions/{id}, GET /v1/sessions/{id}/shares, PUT /v1/sessions/{id}/shares/{userId},
    DELETE /v1/sessions/{id}/shares/{userId}`,
  'drive-repo': `
    POST /v1/sessions, GET /v1/repos/{id}/conversations, POST /v1/repos/{id}/conversations/{conversationId}/watch,
    GET /v1/repos/{id}/worktrees, POST /v1/repos/{id}/worktrees/remove, GET /v1/repos/{id}/branches,
    GET /v1/repos/{id}/worktrees/tidy, POST /v1/repos/{id}/worktrees/tidy`,
  'drive-both': 'POST /v1/sessions/{id}/resume, POST /v1/sessions/{id}/fork',
  'own-repo': 'GET /v1/repos/{id}/shares, PUT /v1/repos/{id}/shares/{userId}, DELETE /v1/repos/{id}/shares/{userId}',
  private: `
    DELETE /v1/tokens/{id}, GET /v1/chats/{id}, PATCH /v1/chats/{id}, DELETE /v1/chats/{id}, POST /v1/chats/{id}/messages,
    POST /v1/chats/{id}/stop, POST /v1/chats/{id}/approvals/{approvalId}, GET /v1/chats/{id}/events,
    GET /v1/chats/{id}/events/stream, GET /v1/chats/{id}/events/socket`,
  tool: ['POST /mcp', ...Object.keys(TOOL_SPECS).map((name) => `POST /v1/tools/${name}`)].join(', '),
};

export const ruleOf = new Map(
  [
    RULES,
    PULL_REQUEST_RULES,
    SCHEDULE_RULES,
    REVIEW_RULES,
    FILE_RULES,
    BOT_RULES,
    COMMENT_RULES,
    FORWARD_RULES,
    RECORD_RULES,
    WEBHOOK_RULES,
    PICTURE_RULES,
    ORG_RULES,
    MCP_SIGN_IN_RULES,
  ]
    .flatMap(Object.entries)
    .flatMap(([rule, list]) => list.split(',').map((route) => [route.trim(), rule])),
);
