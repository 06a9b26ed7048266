import { Brief, ForkSession } from '../hand-over.ts';
import { ClearedDraft, Message, MessageQuery, SendMessage } from '../messages.ts';
import { Overview, SessionChanges, ShelfQuery } from '../overview.ts';
import { Page } from '../pages.ts';
import { Screen, Session, SessionQuery, StartSession } from '../sessions.ts';
import { Turn, TurnQuery } from '../turns.ts';
import type { RouteTable } from './spec.ts';

export const SESSION_ROUTES = {
  'GET /v1/sessions': {
    id: 'listSessions',
    summary: 'List your sessions, newest first',
    query: SessionQuery,
    result: Page(Session),
  },
  'POST /v1/sessions': {
    id: 'startSession',
    summary: 'Start a new session',
    body: StartSession,
    result: Session,
    status: 201,
  },
  'GET /v1/sessions/{id}': { id: 'getSession', summary: 'One session', result: Session },
  'POST /v1/sessions/{id}/stop': {
    id: 'stopSession',
    summary: 'End the process and all that it started',
    result: Session,
  },
  'POST /v1/sessions/{id}/interrupt': {
    id: 'interruptSession',
    summary: 'Interrupt the turn, and leave the session running',
    result: Session,
  },
  'GET /v1/sessions/{id}/turns': {
    id: 'listTurns',
    summary: 'Its turns, oldest first',
    query: TurnQuery,
    result: Page(Turn),
  },
  'GET /v1/sessions/{id}/turns/{turnId}': { id: 'getTurn', summary: 'One turn, with its outcome', result: Turn },
  'POST /v1/sessions/{id}/seen': {
    id: 'markSessionSeen',
    allowsReadOnly: true,
    summary: 'Someone is looking at the session, so it is neither idle nor unread',
  },
  'GET /v1/sessions/{id}/seen/socket': {
    id: 'keepSessionSeen',
    summary: 'The same, for as long as this WebSocket is open',
    status: 101,
  },
  'DELETE /v1/sessions/{id}': { id: 'deleteSession', summary: 'Delete a session and its timeline, stopping it first' },
  'PATCH /v1/sessions/{id}': {
    id: 'changeSession',
    summary: 'Rename, pin or archive a session, or change its model or mode',
    body: SessionChanges,
    result: Session,
  },
  'POST /v1/sessions/{id}/resume': {
    id: 'resumeSession',
    summary: 'Go on from an ended session in a new one; a repeat gives the same one',
    result: Session,
  },
  'POST /v1/sessions/{id}/fork': {
    id: 'forkSession',
    summary: 'Start a session with a copy of its conversation, or with `engine` hand its work over to that agent',
    body: ForkSession,
    result: Session,
    status: 201,
  },
  'GET /v1/sessions/{id}/brief': {
    id: 'getBrief',
    summary: 'What a hand-over would tell another agent of its work',
    result: Brief,
  },
  'GET /v1/overview': {
    id: 'getOverview',
    summary: 'Your open sessions by what needs you, and the latest to end',
    result: Overview,
  },
  'GET /v1/overview/ended': {
    id: 'listEndedSessions',
    summary: 'One shelf of ended sessions, latest first',
    query: ShelfQuery,
    result: Page(Session),
  },
  'POST /v1/sessions/{id}/messages': {
    id: 'sendMessage',
    summary: 'Send a message. Repeating its id returns the same one',
    body: SendMessage,
    result: Message,
  },
  'GET /v1/sessions/{id}/messages': {
    id: 'listPendingMessages',
    summary: 'The messages still on their way, or those that asked the agent to fix something',
    query: MessageQuery,
    result: Page(Message),
  },
  'GET /v1/sessions/{id}/messages/{messageId}': {
    id: 'getMessage',
    summary: 'One message, with its state',
    result: Message,
  },
  'POST /v1/sessions/{id}/messages/{messageId}/cancel': {
    id: 'cancelMessage',
    summary: 'Cancel a queued message',
    result: Message,
  },
  'POST /v1/sessions/{id}/messages/{messageId}/now': {
    id: 'sendMessageNow',
    summary: 'Send a queued message without waiting for the turn to end',
    result: Message,
  },
  'POST /v1/sessions/{id}/draft/clear': {
    id: 'clearDraft',
    summary: 'Save the half-typed text in the terminal to the timeline, and clear it',
    result: ClearedDraft,
  },
  'GET /v1/sessions/{id}/screen': {
    id: 'getScreen',
    summary: 'The screen as text: live, or the last one saved',
    result: Screen,
  },
  'GET /v1/sessions/{id}/terminal': { id: 'openTerminal', summary: 'Watch and type in the terminal', status: 101 },
} as const satisfies RouteTable;
