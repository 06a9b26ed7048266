/** Changes and attachments. See `access-rules.ts`. */
export const REVIEW_RULES = {
  see: 'GET /v1/sessions/{id}/diff',
  drive:
    'POST /v1/sessions/{id}/restore/plan, POST /v1/sessions/{id}/restore, GET /v1/sessions/{id}/base, POST /v1/sessions/{id}/update, POST /v1/sessions/{id}/merge, POST /v1/sessions/{id}/commit, POST /v1/sessions/{id}/push, POST /v1/sessions/{id}/attachments, GET /v1/sessions/{id}/completions',
};

/** Fields that make a request to these routes well-formed. */
export const REVIEW_INPUT = { message: 'x', paths: ['x'], scope: 'uncommitted' };
