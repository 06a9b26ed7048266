import { randomUUID } from 'node:crypto';

/** Unsent review comments. See `access-rules.ts`. */
export const COMMENT_RULES = {
  see: 'GET /v1/sessions/{id}/comments',
  drive: `
    PUT /v1/sessions/{id}/comments/{commentId}, DELETE /v1/sessions/{id}/comments/{commentId},
    POST /v1/sessions/{id}/comments/send`,
};

/** Fields that make a request to these routes well-formed. */
export const COMMENT_INPUT = {
  path: 'x',
  line: { sign: '+', number: 1, text: 'x' },
  comments: [{ id: randomUUID(), version: 1 }],
};
