import type { LinkPeer, RunnerMethods, ServerMethods } from '@farhand/protocol';

/** What can be asked of the server, for as long as one link lasts. */
export type Server = Pick<LinkPeer<RunnerMethods, ServerMethods>, 'request'>;
