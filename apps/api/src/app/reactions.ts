import { detachChatsOf, tellChatOfMessage, tellChatsOfAsk, tellChatsOfReap } from '../features/chat/reactions.ts';
import { deleteOrphanedComments } from '../features/comments/orphans.ts';
import {
  notifyOfAsk,
  notifyOfEnd,
  notifyOfHeldAnswer,
  notifyOfTeammate,
  notifyOfTurn,
} from '../features/notifications/reactions.ts';
import { lookForPullRequestSoon } from '../features/pull-requests/look.ts';
import { failRunWithSession, pauseRun, pauseRunForKeys, stopRunOf } from '../features/runs/pause-and-end.ts';
import { wakeRun, wakeRunAfterMessage } from '../features/runs/wake.ts';
import { applyTaskChange } from '../features/tasks/change.ts';
import { handOverSoon } from '../features/tasks/hand-over.ts';
import { reopenAnswersOf } from '../features/tasks/reopen.ts';
import { queueDueAnswer } from '../features/tasks/send-answers.ts';
import { sendAnswersWithPrompt, trackAnswers } from '../features/tasks/track-delivery.ts';
import { recordUsage } from '../features/usage/record.ts';
import type { Reactions } from '../session/context.ts';
import { returnMessagesOf } from '../session/messages/change.ts';
import { wakeQueue } from '../session/messages/deliver.ts';

/** Who reacts to each fact of a session, in this order and in the transaction that announces it. */
export const REACTIONS: Reactions = {
  startedByTeammate: [notifyOfTeammate],
  sessionEnding: [failRunWithSession],
  sessionEnded: [notifyOfEnd, tellChatsOfReap, handOverSoon],
  sessionDeleted: [deleteOrphanedComments],
  eventStored: [sendAnswersWithPrompt, applyTaskChange, handOverSoon],
  batchStored: [wakeRun, recordUsage],
  statusReported: [wakeRun],
  turnEnded: [notifyOfTurn, lookForPullRequestSoon],
  branchPushed: [lookForPullRequestSoon],
  personTyped: [pauseRunForKeys],
  personTookOver: [pauseRun],
  beforeDelivery: [queueDueAnswer],
  messageChanged: [tellChatOfMessage, trackAnswers, wakeRunAfterMessage],
  askOpened: [notifyOfAsk, tellChatsOfAsk],
  askChanged: [notifyOfHeldAnswer, tellChatsOfAsk],
  accessTakenBack: [stopRunOf, returnMessagesOf, reopenAnswersOf, detachChatsOf],
  beforeCommit: [wakeQueue],
};
