import { editAskCards } from '../features/bots/reactions.ts';
import { tellChatsOfAskChange, tellChatsOfNewAsk } from '../features/chat/asks.ts';
import { followUpBatch, followUpEnd, followUpMessage } from '../features/chat/follow-up.ts';
import { detachChatsOf, tellChatsOfReap } from '../features/chat/reactions.ts';
import { deleteOrphanedComments } from '../features/comments/orphans.ts';
import { showAtOnce } from '../features/live/reactions.ts';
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
import { noteTakenUp } from '../features/schedules/finished-sessions.ts';
import { wakeScheduleOfSession } from '../features/schedules/wake.ts';
import { applyTaskChange } from '../features/tasks/change.ts';
import { passOnTasksSoon } from '../features/tasks/pass-on.ts';
import { reopenAnswersOf } from '../features/tasks/reopen.ts';
import { queueDueAnswer } from '../features/tasks/send-answers.ts';
import { sendAnswersWithPrompt, trackAnswers } from '../features/tasks/track-delivery.ts';
import { recordUsage } from '../features/usage/record.ts';
import { publishAsk, publishEnd, publishRunEnd, publishTurns } from '../features/webhooks/reactions.ts';
import type { Reactions } from '../session/context.ts';
import { returnMessagesOf } from '../session/messages/change.ts';
import { wakeQueue } from '../session/messages/deliver.ts';

/** Who reacts to each fact of a session, in this order and in the transaction that announces it. */
export const REACTIONS: Reactions = {
  startedByTeammate: [notifyOfTeammate],
  sessionEnding: [failRunWithSession],
  sessionEnded: [
    notifyOfEnd,
    followUpEnd,
    tellChatsOfReap,
    passOnTasksSoon,
    publishEnd,
    wakeScheduleOfSession,
    showAtOnce,
  ],
  sessionDeleted: [deleteOrphanedComments],
  eventStored: [sendAnswersWithPrompt, applyTaskChange, passOnTasksSoon],
  batchStored: [wakeRun, recordUsage, followUpBatch, publishTurns],
  statusReported: [wakeRun],
  turnEnded: [notifyOfTurn, lookForPullRequestSoon, wakeScheduleOfSession, showAtOnce],
  runEnded: [publishRunEnd, wakeScheduleOfSession],
  branchPushed: [lookForPullRequestSoon],
  personTyped: [pauseRunForKeys, noteTakenUp],
  personTookOver: [pauseRun, noteTakenUp],
  beforeDelivery: [queueDueAnswer],
  messageChanged: [followUpMessage, trackAnswers, wakeRunAfterMessage],
  askOpened: [notifyOfAsk, tellChatsOfNewAsk, publishAsk, showAtOnce],
  askChanged: [notifyOfHeldAnswer, tellChatsOfAskChange, editAskCards, showAtOnce],
  accessTakenBack: [stopRunOf, returnMessagesOf, reopenAnswersOf, detachChatsOf],
  beforeCommit: [wakeQueue],
};
