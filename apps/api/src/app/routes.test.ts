import { ROUTES } from '@farhand/protocol';
import { expect, test } from 'vitest';
import { describeRoutes } from '../http/openapi.ts';
import { routes } from './routes.ts';

test('the manual lists the routes of the OpenAPI document', async () => {
  const rows = Object.entries(describeRoutes('http://127.0.0.1:4780').paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { summary, security }]) => {
      const open = security.length === 0 ? ' (needs no token)' : '';
      return `| \`${method.toUpperCase()} ${path}\` | ${summary.replace(/\.$/, '')}${open} |`;
    }),
  );
  const source =
    'Made from the OpenAPI document by `npx vitest run app/routes --update`. [HTTP API](api.md) has the conventions.';
  const page = ['# Routes', '', source, '', '| Route | Does |', '|---|---|', ...rows, ''].join('\n');
  await expect(page).toMatchFileSnapshot('../../../../docs/routes.md');
});

test('each spec is served once, and is an operation with an id of its own', () => {
  expect(routes.map(({ name }) => name).sort()).toEqual(Object.keys(ROUTES).sort());
  const operations = Object.values(describeRoutes('http://127.0.0.1:4780').paths).flatMap(Object.values);
  const ids = operations.map(({ operationId }) => operationId).filter((id) => /^\w+$/.test(id ?? ''));
  expect(new Set(ids).size).toBe(routes.length);
});
