const KIB = 1024;
const MIB = 1024 * KIB;

export const MAX_MESSAGE_BYTES = 256 * KIB;
export const MAX_BRIEF_BYTES = 64 * KIB;
export const MAX_REQUEST_BYTES = MIB;
/** Longer text is cut on a character boundary and the event is marked `truncated`. */
export const MAX_EVENT_BYTES = 256 * KIB;
export const MAX_EVENTS_PER_PAGE = 1000;
/** A page ends early at this size, with a `next`. It always has one item. */
export const MAX_PAGE_BYTES = 512 * KIB;
/** Of pages, downloads and followed events together, on one node. One member gets half. */
export const MAX_ORG_READ_BYTES_PER_SECOND = 16 * MIB;
/** A longer transcript line is skipped and counted. */
export const MAX_TRANSCRIPT_LINE_BYTES = 32 * MIB;
/** Messages that wait for one session. */
export const MAX_QUEUED_MESSAGES = 100;
/** All the text that waits for one session. */
export const MAX_QUEUED_BYTES = 2 * MIB;
/** Messages that wait for an answer in one chat. */
export const MAX_OPEN_CHAT_TURNS = 20;
export const MAX_LIVE_SESSIONS_PER_RUNNER = 50;
/** For one session. */
export const MAX_OPEN_TASKS = 5;
/** Terminal output that the API holds for one viewer before it drops that viewer. */
export const MAX_VIEWER_QUEUE_BYTES = MIB;
export const MAX_LINK_FRAME_BYTES = 4 * MIB;
/** What one stream may send before its reader has taken any. */
export const STREAM_CREDIT_BYTES = MIB;
/** Downloads, and connections of previews and forwards, that may be open at once through one node. */
export const MAX_MACHINE_STREAMS = { runner: 128, org: 256 } as const;
/** Of one `farhand forward`. It leaves its machine some streams for previews and files. More wait for their turn. */
export const MAX_FORWARDED_CONNECTIONS = 100;
/** A download or a preview's answer is broken once its reader has taken nothing for this long, or up to twice that. */
export const STALLED_READER_MS = 60_000;
export const MAX_ATTACHMENT_BYTES = 20 * MIB;
/** Of one that was attached, or that Changes shows. */
export const MAX_PICTURE_BYTES = 32 * MIB;
export const MAX_EVENT_PICTURES = 100;
/** Changed files that one diff lists. The rest are counted. */
export const MAX_DIFF_FILES = 1000;
/** A longer patch is folded: it is left out until its file is asked for by name. */
export const FOLD_PATCH_BYTES = 64 * KIB;
/** For all the patches of one answer, and again for its names, as JSON. Together they fit a link frame. */
export const MAX_DIFF_BYTES = MIB;
/** How much of a file's text is shown. A download has no limit. */
export const MAX_FILE_TEXT_BYTES = MIB;
export const MAX_FILES_PER_PAGE = 1000;
export const MAX_LOCATED_PATHS = 100;
/** Unsent review comments of one person in one workspace. */
export const MAX_COMMENTS = 200;
export const MAX_COMMENT_CHARACTERS = 10_000;
/** A comment keeps this much of its line, and of this many lines on each side. */
export const MAX_QUOTED_CHARACTERS = 300;
export const COMMENT_NEIGHBOURS = 3;
export const MAX_TERMINAL_COLS = 500;
export const MAX_TERMINAL_ROWS = 200;

/** Calls of the chat's model for one message. */
export const MAX_CHAT_STEPS = 12;
export const DEFAULT_RUN_STEPS = 10;
export const MAX_RUN_STEPS = 100;
/** Time spent waiting for a runner or a person does not count. */
export const DEFAULT_RUN_MINUTES = 120;

export const MAX_REQUESTS_PER_SECOND = 100;
/** What may be open at once on one node. A browser counts as one token for each person. */
export const MAX_OPEN = {
  requests: { token: 200, org: 500 },
  streams: { token: 250, org: 1000 },
  watches: { token: 1000, org: 5000 },
} as const;
/** An org's connections that are behind with their reading, on one node. Past it, those behind for longest are closed. */
export const MAX_SLOW_READERS = 100;
export const MAX_FAILED_SIGN_INS_PER_MINUTE = 10;
export const DEFAULT_QUOTAS = { liveSessions: 500, runners: 200, members: 200 } as const;

export const BEAT_INTERVAL_MS = 5000;
/** Three missed beats: one late beat on a slow network is not a break. */
export const SILENCE_LIMIT_MS = 3 * BEAT_INTERVAL_MS;

/** Being able to reopen is no reason to reap sooner: a process holds state that no resume restores. */
export const DEFAULT_IDLE_SECONDS = 6 * 60 * 60;
/** A laptop should not wake to a stale command, so a message this old goes back to its sender. */
export const OFFLINE_MESSAGE_LIMIT_MS = 60 * 60 * 1000;
