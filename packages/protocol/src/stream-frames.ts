import { z } from 'zod';
import { ErrorCode } from './errors.ts';
import { FileTarget } from './files.ts';
import { PictureTarget } from './pictures.ts';
import { PortTarget } from './ports.ts';

/** What the server may open a stream to. The runner decides whether it may. */
export const StreamTarget = z.discriminatedUnion('kind', [FileTarget, PortTarget, PictureTarget]);
export type StreamTarget = z.infer<typeof StreamTarget>;

/** What is known of a file before its first byte. A port has neither. */
export const StreamHead = z.object({ size: z.int().nonnegative().optional(), mediaType: z.string().optional() });
export type StreamHead = z.infer<typeof StreamHead>;

/** Only one end of a connection opens streams, and it numbers them. */
const stream = z.object({ stream: z.uint32() });

export const StreamControlFrame = z.discriminatedUnion('type', [
  stream.extend({ type: z.literal('stream.open'), target: z.unknown() }),
  stream.extend({ type: z.literal('stream.opened'), head: StreamHead }),
  /** Its reader has taken this much, so that as much again may be sent. */
  stream.extend({ type: z.literal('stream.credit'), bytes: z.int().positive() }),
  /** The sender has no more bytes. The other direction goes on. */
  stream.extend({ type: z.literal('stream.end') }),
  /** It was refused, or is broken in both directions. */
  stream.extend({ type: z.literal('stream.reset'), code: ErrorCode.catch('internal'), message: z.string() }),
  /** The bytes of all streams have arrived up to the next mark, whether or not they have been read. */
  z.object({ type: z.literal('stream.arrived') }),
]);

export type StreamFrame =
  z.infer<typeof StreamControlFrame> | { type: 'stream.bytes'; stream: number; bytes: Uint8Array };
