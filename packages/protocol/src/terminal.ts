import { z } from 'zod';
import { MAX_TERMINAL_COLS, MAX_TERMINAL_ROWS } from './limits.ts';

export const TerminalSize = z.object({
  cols: z.int().min(2).max(MAX_TERMINAL_COLS),
  rows: z.int().min(1).max(MAX_TERMINAL_ROWS),
});
export type TerminalSize = z.infer<typeof TerminalSize>;

/** Text frames that a viewer sends. Its binary frames are keystrokes. */
export const ViewerFrame = z.discriminatedUnion('type', [
  /** The total of binary bytes consumed on this socket. */
  z.object({ type: z.literal('ack'), bytes: z.int().nonnegative() }),
  /**
   * The size that this viewer would like. It applies while this viewer is the last who typed, or sent `claim`.
   * `claimIfFree` is a claim unless another viewer is using the terminal.
   */
  TerminalSize.extend({
    type: z.literal('resize'),
    claim: z.boolean().optional(),
    claimIfFree: z.boolean().optional(),
    /** The viewer is a terminal that cannot be reset, so a redraw leaves out the scrollback that it has already. */
    keepsScrollback: z.boolean().optional(),
  }),
  /** A viewer is visible until it says otherwise, and a visible viewer keeps its session from the reap. */
  z.object({ type: z.literal('visibility'), visible: z.boolean() }),
]);
export type ViewerFrame = z.infer<typeof ViewerFrame>;

/** Text frames that a viewer receives. Its binary frames are the program's output. */
export const ScreenFrame = z.discriminatedUnion('type', [
  /** Reset the terminal to this size: the bytes that follow redraw it. */
  TerminalSize.extend({ type: z.literal('snapshot') }),
  z.object({ type: z.literal('beat') }),
  z.object({ type: z.literal('exit'), code: z.int().nullable() }),
]);
export type ScreenFrame = z.infer<typeof ScreenFrame>;

/** Why the server closed a terminal or events socket. A client reconnects after all but `denied`. */
export const SOCKET_CLOSE = {
  notOpened: 4400,
  denied: 4403,
  tooSlow: 4408,
  detached: 4410,
  runnerOffline: 4503,
} as const;
