import type { AskRow, MessageRow, RunRow } from '@farhand/db';
import type { LastTurn, MessageState, NewEvent } from '@farhand/protocol';

export type EndEvent = Extract<NewEvent, { type: 'session.ended' }>;

/** Where a message stood before it changed, or `runner` if its machine reported the change. */
export type MessageCause = MessageState | 'runner';

/** What the core announces of a session, and what comes with each. `app/reactions.ts` says who reacts. */
export interface Facts {
  /** Someone other than its machine's owner started it. */
  startedByTeammate: [notice: string];
  /** It is ending. Its messages and asks are still open, and this event will be its last. */
  sessionEnding: [event: EndEvent];
  /** `cutTurnId` is the turn that was still open, and has ended with it. */
  sessionEnded: [event: EndEvent, cutTurnId: string | null];
  /** Its row is gone already. A deletion in bulk is not announced. */
  sessionDeleted: [];
  /** For each new event from its runner, in order. */
  eventStored: [event: NewEvent];
  /** Once for each batch, with the events that were new. */
  batchStored: [events: NewEvent[]];
  statusReported: [];
  /** Its latest turn has ended, and the session goes on. */
  turnEnded: [turn: LastTurn];
  /** Its run is done, has failed or was stopped. */
  runEnded: [run: RunRow];
  /** Its branch was pushed through Farhand. */
  branchPushed: [];
  /** Someone pressed a key in its terminal, other than at a dialog. */
  personTyped: [];
  /** `how` is in words, such as "someone sent a message". */
  personTookOver: [how: string];
  /** The next message is about to be chosen, so there is still time to queue one. */
  beforeDelivery: [];
  messageChanged: [message: MessageRow, cause: MessageCause];
  askOpened: [ask: AskRow];
  askChanged: [ask: AskRow, before: AskRow];
  /** This user may no longer drive it. */
  accessTakenBack: [userId: string, maySee: boolean];
  /** Last of all, each time that its lock is held. */
  beforeCommit: [];
}
