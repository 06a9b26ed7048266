import type { ToolName, ToolResult } from '@farhand/protocol';
import type { ToolAnnotations } from '@modelcontextprotocol/server';
import type { Member } from '../../platform/member.ts';
import { tools } from './registry.ts';
import type { Tool } from './tool.ts';

/** They only read, but what they read is for those who may drive. */
const FOR_DRIVERS: ToolName[] = ['read_file', 'list_previews'];

/** A read-only client is offered only what it can use. For it, `read_terminal` opens nothing. */
export function toolsFor({ token }: Member): Tool[] {
  if (!token?.readOnly) return tools;
  return tools.flatMap((tool): Tool[] => {
    if (tool.name === 'read_terminal')
      return [
        {
          ...tool,
          effect: 'reads',
          description:
            "Shows the screen of a repo's live session, or the end of its conversation if it has no terminal.",
        },
      ];
    return tool.effect === 'reads' && !FOR_DRIVERS.includes(tool.name) ? [tool] : [];
  });
}

/** Clients decide from these which calls to ask their person about. */
export function annotationsOf({ effect }: Tool): ToolAnnotations {
  return { readOnlyHint: effect === 'reads', destructiveHint: effect === 'destroys' };
}

export function titleOf({ name }: Tool): string {
  return (
    name.charAt(0).toUpperCase() +
    name
      .slice(1)
      .replaceAll('_', ' ')
      .replace(/\bcli\b/, 'CLI')
  );
}

/** A client may give its model both forms of a result, so the long parts of the console's cards are left to `text`. */
export function structureOf({ diff, file, answer, asks, ...rest }: ToolResult): Record<string, unknown> {
  return {
    ...rest,
    diff: diff && { ...diff, files: diff.files.map(({ patch: _, ...changed }) => changed) },
    file: file && { ...file, text: undefined },
    answer: answer && { ...answer, reply: undefined },
    asks: asks?.map(({ id, sessionId, kind }) => ({ id, sessionId, kind })),
  };
}
