import { ErrorBody, ROUTES, type RouteSpec, splitRoute } from '@farhand/protocol';
import { OpenAPIHono, type RouteConfig } from '@hono/zod-openapi';
import { z } from 'zod';

const FILE = { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } } } as const;

function json(schema: z.ZodType): { 'application/json': { schema: z.ZodType } } {
  return { 'application/json': { schema } };
}

export function describeRoutes(publicUrl: string): object {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  for (const [name, spec] of Object.entries<RouteSpec>(ROUTES)) {
    const { method, path } = splitRoute(name);
    const names = [...path.matchAll(/{(\w+)}/g)].map(([, name]) => [name, z.string()]);
    app.openAPIRegistry.registerPath({
      operationId: spec.id,
      method: method.toLowerCase() as RouteConfig['method'],
      path,
      summary: spec.summary,
      security: spec.auth === 'none' ? [] : [{ token: [] }],
      request: {
        params: z.object(Object.fromEntries(names)),
        query: spec.query,
        body: spec.upload ? { content: FILE } : spec.body && { content: json(spec.body) },
      },
      responses: {
        [spec.status ?? 200]: { description: spec.summary, content: spec.result && json(spec.result) },
        default: { description: 'An error', content: json(ErrorBody) },
      },
    });
  }
  return app.getOpenAPI31Document({
    openapi: '3.1.0',
    info: {
      title: 'Farhand',
      version: '1',
      description:
        'A request may name the id of its org in `Farhand-Org` or `?org=`, and of its user in `Farhand-User` or `?user=`. It then acts as those, or is refused.',
    },
    servers: [{ url: publicUrl }],
  });
}
