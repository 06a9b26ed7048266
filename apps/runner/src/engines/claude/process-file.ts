import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '@farhand/protocol';
import { z } from 'zod';
import type { StatusFile } from '../../host/contract.ts';
import { ifPresent, listFolder } from '../../os/files.ts';
import { processes } from '../../os/processes.ts';

export const ProcessFile = z.object({
  pid: z.int(),
  sessionId: z.string(),
  cwd: z.string().optional(),
  startedAt: z.number().optional(),
  /** When it moved to this conversation from another. */
  sessionSince: z.number().optional(),
  promptedAt: z.number().optional(),
  procStart: z.string().optional(),
  status: z.string().optional(),
  statusUpdatedAt: z.number().optional(),
});
export type ProcessFile = z.infer<typeof ProcessFile>;

/** Where each Claude Code process says which conversation it is in and what it is doing. */
export function processFilePath(configDir: string, pid: number): string {
  return join(configDir, 'sessions', `${pid}.json`);
}

export function statusFileIn(configDir: string): StatusFile {
  const fields = [
    'pid',
    'sessionId',
    'cwd',
    'status',
    'statusUpdatedAt',
    'waitingFor',
    'startedAt',
    'sessionSince',
    'promptedAt',
  ];
  return { folder: join(configDir, 'sessions'), fields };
}

export function readProcessFile(path: string): ProcessFile | undefined {
  return ProcessFile.safeParse(parseJson(ifPresent(() => readFileSync(path, 'utf8')) ?? '')).data;
}

/** A killed process leaves its file behind. */
function mayBeRunning({ pid, procStart }: ProcessFile): boolean {
  return processes.mayBeRunning(pid, procStart);
}

function filesNaming(configDir: string, conversationId: string): ProcessFile[] {
  const folder = join(configDir, 'sessions');
  return listFolder(folder)
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readProcessFile(join(folder, name)) ?? [])
    .filter(({ sessionId }) => sessionId === conversationId);
}

/** Whether a process that names the conversation is alive, or undefined if none names it. */
export function processIn(configDir: string, conversationId: string): boolean | undefined {
  const files = filesNaming(configDir, conversationId);
  return files.length > 0 ? files.some(mayBeRunning) : undefined;
}

/** Whether a live process was in this one's conversation before it. */
export function hasEarlierWriter(configDir: string, own: ProcessFile): boolean {
  const enteredAt = ({ sessionSince, startedAt }: ProcessFile): number => sessionSince ?? startedAt ?? 0;
  return filesNaming(configDir, own.sessionId).some(
    (other) => enteredAt(other) < enteredAt(own) && mayBeRunning(other),
  );
}
