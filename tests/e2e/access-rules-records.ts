/** Search, usage and export. See `access-rules.ts`. */
export const RECORD_RULES = { member: 'GET /v1/search, GET /v1/usage', see: 'GET /v1/sessions/{id}/export' };
