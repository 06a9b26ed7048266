import { z } from 'zod';

/** One build of Farhand. Two may have the same version. Other releases read this shape, so it only grows. */
export const Build = z.object({
  /** A hash of its files. */
  id: z.string().regex(/^[0-9a-f]{16}$/),
  version: z.string().regex(/^[\w.+-]{1,50}$/),
  linkVersion: z.int(),
  /** When its source was committed, or where that is unknown when it was built, in milliseconds. */
  time: z.int(),
});
export type Build = z.infer<typeof Build>;

export function isNewerBuild(build: Build, than: Build): boolean {
  const byVersion = build.version.localeCompare(than.version, 'en', { numeric: true });
  return build.id !== than.id && (byVersion || build.linkVersion - than.linkVersion || build.time - than.time) > 0;
}

/** A build that differs and is no newer, such as one of the same commit with other changes, is behind. */
export function isBehindBuild(build: Build, servers: Build): boolean {
  return build.id !== servers.id && !isNewerBuild(build, servers);
}

export function buildName({ version, id }: Build): string {
  return `${version} (${id.slice(0, 7)})`;
}
