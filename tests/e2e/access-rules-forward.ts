/** `farhand forward`. See `access-rules.ts`. */
export const FORWARD_RULES = { drive: 'GET /v1/sessions/{id}/forward' };
