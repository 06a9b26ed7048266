import { z } from 'zod';
import { Page } from './pages.ts';
import { SessionFolder } from './review.ts';

export const PortNumber = z.int().min(1).max(65_535);

/** The number in a port as people type or paste it, from `5173` to `http://localhost:5173/`. Otherwise NaN. */
export function typedPort(typed: string): number {
  return Number(
    /^(?:(?:https?:\/\/)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])?:)?(\d+)\/?$/i.exec(typed.trim())?.[1],
  );
}

export const Port = z.object({
  port: PortNumber,
  /** The program that listens on it. Null for a port that the repo lists, if no process of the workspace has it. */
  command: z.string().nullable(),
});
export type Port = z.infer<typeof Port>;

/** `noPreview` says what to set, where no preview address can serve the caller. */
export const Ports = z.intersection(Page(Port), z.object({ noPreview: z.string().nullable() }));
export type Ports = z.infer<typeof Ports>;

export const OpenPreview = z.object({
  port: PortNumber,
  path: z
    .string()
    .max(2000)
    .startsWith('/', 'Start it with a slash.')
    .default('/')
    .describe('The page to open, with its query and fragment'),
});
export type OpenPreview = z.infer<typeof OpenPreview>;

/** It works once, within a minute, and sets the preview's cookie. */
export const PreviewLink = z.object({ url: z.string() });
export type PreviewLink = z.infer<typeof PreviewLink>;

export const PORT_METHODS = {
  /** The loopback ports that a stream of this workspace may reach, lowest first. */
  'ports.list': { params: SessionFolder, result: z.object({ items: z.array(Port) }) },
} as const;

/** Fails as `forbidden` if another program has the port, and as `unavailable` if none has. */
export const PortTarget = SessionFolder.extend({ kind: z.literal('port'), port: PortNumber });
export type PortTarget = z.infer<typeof PortTarget>;
