/** Webhooks and their deliveries. See `access-rules.ts`. */
export const WEBHOOK_RULES = {
  member: 'GET /v1/webhooks, POST /v1/webhooks',
  private: `
    PATCH /v1/webhooks/{id}, DELETE /v1/webhooks/{id}, POST /v1/webhooks/{id}/test, GET /v1/webhooks/{id}/deliveries,
    POST /v1/webhooks/{id}/deliveries/{deliveryId}/resend`,
};
