/** Pictures. See `access-rules.ts`. */
export const PICTURE_RULES = {
  see: 'GET /v1/sessions/{id}/pictures/changed',
  drive: 'GET /v1/sessions/{id}/pictures/recorded, GET /v1/sessions/{id}/pictures/attached',
};
