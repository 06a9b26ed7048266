import type {
  Account,
  Chat,
  ChatApproval,
  Conversation,
  InboxAsk,
  Me,
  OrgMember,
  Overview,
  Page,
  Repo,
  Runner,
  Session,
  SignInOptions,
} from '@farhand/protocol';
import {
  type InfiniteData,
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from '@tanstack/react-query';
import { client, failedWith } from './client.ts';
import { SLOW_RETRY_MS } from './query-client.ts';
import { type PageContext, type WatchingClient, watched } from './watched.ts';
import { setWindowIdentity } from './window-identity.ts';

const PAGE_SIZE = 30;

type PagedQuery<Item> = UseInfiniteQueryResult<Item[]>;

export function usePaged<Item>(
  queryKey: string[],
  getPage: (api: WatchingClient, query: { limit: number; after?: string }) => Promise<Page<Item>>,
): PagedQuery<Item> {
  return useInfiniteQuery({
    queryKey,
    queryFn: watched((api, { pageParam }: PageContext) => getPage(api, { limit: PAGE_SIZE, after: pageParam })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: Page<Item>) => page.next,
    select: (data: InfiniteData<Page<Item>>) => data.pages.flatMap((page) => page.items),
  });
}

/** The first answer fixes the person and the org of this window. */
async function getMe(api: WatchingClient): Promise<Me | null> {
  try {
    const me = await api.call('GET /v1/me');
    setWindowIdentity({ org: me.org.id, user: me.user.id });
    return me;
  } catch (error) {
    if (failedWith(error, 'unauthorized', 'forbidden')) return null;
    throw error;
  }
}

/** Null when the browser cannot act as the person, or in the org, that this window shows. */
export function useMe(): UseQueryResult<Me | null> {
  return useQuery({
    queryKey: ['me'],
    queryFn: watched(getMe, { isFinal: (me) => me === null }),
    // The socket keeps the sign-in that it opened with, so only a request shows who the browser is now.
    refetchOnWindowFocus: true,
  });
}

/** Whoever the browser is signed in as now. Null when signed out. */
export function getAccount(): Promise<Account | null> {
  // Without the headers that name this window's person.
  return client.call('GET /v1/account', { headers: {} }).catch((error: unknown) => {
    if (failedWith(error, 'unauthorized')) return null;
    throw error;
  });
}

/** Someone who is in no org has no socket, so their page polls. */
export function useAccount(isPolled = true): UseQueryResult<Account | null> {
  return useQuery({
    queryKey: ['me', 'account'],
    queryFn: getAccount,
    refetchInterval: ({ state }) => isPolled && state.data !== null && SLOW_RETRY_MS,
    gcTime: 0,
  });
}

export function useRunners(): UseQueryResult<Runner[]> {
  return useQuery({ queryKey: ['runners'], queryFn: watched((api) => api.list('GET /v1/runners')) });
}

export function useRepos(): UseQueryResult<Repo[]> {
  return useQuery({ queryKey: ['repos'], queryFn: watched((api) => api.list('GET /v1/repos')) });
}

/** Each answer has the machine look through its transcripts, so it is asked seldom, and an old one is not kept. */
export function useConversations(repoId: string): UseQueryResult<Conversation[]> {
  return useQuery({
    queryKey: ['conversations', repoId],
    queryFn: watched((api) => api.list('GET /v1/repos/{id}/conversations', { id: repoId })),
    gcTime: 0,
  });
}

export function useLiveSessions(): UseQueryResult<Session[]> {
  return useQuery({
    queryKey: ['sessions', 'live'],
    queryFn: watched((api) => api.list('GET /v1/sessions', { query: { state: 'live' } })),
  });
}

export function useOverview(): UseQueryResult<Overview> {
  return useQuery({ queryKey: ['sessions', 'overview'], queryFn: watched((api) => api.call('GET /v1/overview')) });
}

export function useChats(): PagedQuery<Chat> {
  return usePaged(['chats', 'all'], (api, query) => api.call('GET /v1/chats', { query }));
}

/** Open asks are watched in a hidden tab too, since its title counts them. */
export function useAsks(state: 'open' | 'undelivered'): UseQueryResult<InboxAsk[]> {
  return useQuery({
    queryKey: ['asks', state],
    queryFn: watched((api) => api.list('GET /v1/asks', { query: { state } }), { inBackground: state === 'open' }),
  });
}

export function useChatApprovals(): UseQueryResult<ChatApproval[]> {
  return useQuery({
    queryKey: ['chat-approvals'],
    queryFn: watched((api) => api.list('GET /v1/chat-approvals'), { inBackground: true }),
  });
}

/** How many things wait in the inbox. */
export function useInboxCount(): number {
  return (useAsks('open').data?.length ?? 0) + (useChatApprovals().data?.length ?? 0);
}

export function useMembers(): UseQueryResult<OrgMember[]> {
  return useQuery({ queryKey: ['members'], queryFn: watched((api) => api.list('GET /v1/members')) });
}

export function useSignInOptions(): UseQueryResult<SignInOptions> {
  return useQuery({
    queryKey: ['sign-in-options'],
    queryFn: () => client.call('GET /v1/sign-in-options'),
    refetchInterval: false,
  });
}
