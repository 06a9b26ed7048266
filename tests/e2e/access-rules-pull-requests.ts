/** Pull requests. See `access-rules.ts`. */
export const PULL_REQUEST_RULES = {
  see: 'GET /v1/sessions/{id}/pull-request',
  drive: 'POST /v1/sessions/{id}/pull-request',
};

export const PULL_REQUEST_INPUT = { title: 'x' };
