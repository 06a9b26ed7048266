/** Pictures. See `access-rules.ts`. */
export const PICTURE_RULES = {
  see: 'GET /v1/sessions/{id}/pictures/changed',
  drive: 'GET /v1/sessions/{id}/pictures/recorded, GET /v1/sessions/{id}/pictures/attached',
};

/** It makes a request to any of these routes well-formed. */
export const PICTURE_QUERY = '?ref=x&name=x&path=x&side=after';
