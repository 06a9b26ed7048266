import { Comment, CommentBasis, SaveComment, SavedComment, SendComments } from '../comments.ts';
import { Message } from '../messages.ts';
import { Page } from '../pages.ts';
import type { RouteTable } from './spec.ts';

export const COMMENT_ROUTES = {
  'GET /v1/sessions/{id}/comments': {
    id: 'listComments',
    summary: "Your unsent review comments in the session's workspace",
    result: Page(Comment),
  },
  'PUT /v1/sessions/{id}/comments/{commentId}': {
    id: 'saveComment',
    summary: 'Add or change a comment, unless it has changed since you saw it',
    body: SaveComment,
    result: SavedComment,
  },
  'DELETE /v1/sessions/{id}/comments/{commentId}': {
    id: 'deleteComment',
    summary: 'Delete a comment, unless it has changed since you saw it',
    query: CommentBasis,
    result: SavedComment,
  },
  'POST /v1/sessions/{id}/comments/send': {
    id: 'sendComments',
    summary: 'Queue a message for the agent and delete the comments that it carries, both or neither',
    body: SendComments,
    result: Message,
  },
} as const satisfies RouteTable;
