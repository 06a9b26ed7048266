import { expect, test } from 'vitest';
import { describeRoutes } from './openapi.ts';
import { routes } from './routes.ts';

test('the manual lists the routes of the OpenAPI document', async () => {
  const rows = Object.entries(describeRoutes(routes, 'http://127.0.0.1:4780').paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { summary, security }]) => {
      const open = security.length === 0 ? ' (needs no token)' : '';
      return `| \`${method.toUpperCase()} ${path}\` | ${summary.replace(/\.$/, '')}${open} |`;
    }),
  );
  const source =
    'Made from the OpenAPI document by `npx vitest run openapi --update`. [HTTP API](api.md) has the conventions.';
  const page = ['# Routes', '', source, '', '| Route | Does |', '|---|---|', ...rows, ''].join('\n');
  await expect(page).toMatchFileSnapshot('../../../../docs/routes.md');
});
