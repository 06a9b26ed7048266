/** A workspace's files. See `access-rules.ts`. */
export const FILE_RULES = {
  drive: `
    GET /v1/sessions/{id}/files, GET /v1/sessions/{id}/files/find, POST /v1/sessions/{id}/files/locate,
    GET /v1/sessions/{id}/file, GET /v1/sessions/{id}/file/text`,
};
