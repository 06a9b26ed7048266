import type { Me, Repo, Session } from '@farhand/protocol';
import { useLiveSessions, useMe, useRepos } from '../../api/queries.ts';

/** Why this person can drive nothing at all, or undefined if they can drive something. */
export function whyNeverDrives(me: Me | null | undefined): string | undefined {
  if (me?.readOnly) return 'This browser was signed in with a read-only token. Sign in another way to do more.';
  return me?.role === 'viewer' ? 'You are a viewer in this org. An admin can give you another role.' : undefined;
}

/** Why something whose `access` is `view` offers no controls. */
export function useWhyViewOnly(): string {
  return whyNeverDrives(useMe().data) ?? 'This is shared with you to view. Its owner can share it to drive.';
}

export function useIsViewOnly(sessionId: string | null): boolean {
  const neverDrives = whyNeverDrives(useMe().data) !== undefined;
  const session = useLiveSessions().data?.find(({ id }) => id === sessionId);
  return neverDrives || (session !== undefined && session.access !== 'drive');
}

/** Those that a session can be started in. */
export function useDrivableRepos(): Repo[] | undefined {
  return useRepos().data?.filter(({ access }) => access === 'drive');
}

export function useIsMe(userId: string | undefined): boolean {
  return useMe().data?.user.id === userId;
}

/** A machine's owner may stop and delete what runs there even as a viewer. */
export function useMayStop(session: Session): boolean {
  const me = useMe().data;
  return session.access === 'drive' || (me?.user.id === session.ownerId && !me.readOnly);
}
