import { z } from 'zod';
import { MAX_ATTACHMENT_BYTES } from './limits.ts';

export const AttachmentQuery = z.object({ name: z.string().max(1000).default('file') });

/** `path` is on the machine, and is what a message gives the agent. */
export const Attachment = z.object({ path: z.string(), bytes: z.int() });
export type Attachment = z.infer<typeof Attachment>;

const upload = z.object({ sessionId: z.uuid(), uploadId: z.uuid() });

export const ATTACHMENT_METHODS = {
  'attachment.write': {
    params: upload.extend({ offset: z.int().min(0).max(MAX_ATTACHMENT_BYTES), data: z.base64() }),
    result: z.object({}),
  },
  /** Gives the file its name. Until then no agent is told of it. */
  'attachment.finish': { params: upload.extend(AttachmentQuery.shape), result: Attachment },
  'attachment.discard': { params: upload, result: z.object({}) },
} as const;
