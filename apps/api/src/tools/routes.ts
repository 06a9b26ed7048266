import { ToolResult } from '@farhand/protocol';
import { type Route, route } from '../http/route.ts';
import { runTool, tools } from './registry.ts';

export const toolRoutes: Route[] = tools.map((tool) =>
  route(
    {
      method: 'post',
      path: `/v1/tools/${tool.name}`,
      reads: true,
      summary: tool.description,
      body: tool.input,
      result: ToolResult,
    },
    (ctx, { body }) => runTool({ ...ctx, origin: 'tool' }, tool, body),
  ),
);
