/** A schedule is reached by its owner and by the owner of its machine, and by nobody else. See `access-rules.ts`. */
export const SCHEDULE_RULES = {
  member: 'GET /v1/schedules, GET /v1/schedule-times',
  'drive-repo': 'POST /v1/schedules',
  private: `
    GET /v1/schedules/{id}, PATCH /v1/schedules/{id}, DELETE /v1/schedules/{id}, POST /v1/schedules/{id}/pause,
    POST /v1/schedules/{id}/resume, POST /v1/schedules/{id}/run, GET /v1/schedules/{id}/firings`,
};

/** Fields that make a request to these routes well-formed. */
export const SCHEDULE_INPUT = { cron: '@yearly', timeZone: 'UTC' };
