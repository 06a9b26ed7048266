import type { ComponentType } from 'react';
import { lazyComponent } from '../../ui/lazy-component.tsx';

type Parts = typeof import('./rare-parts.ts');

/** Most visits draw none of these, so they are kept out of the session page's budget. They come in one fetch. */
function rarePart<Props extends object>(pick: (parts: Parts) => ComponentType<Props>): ComponentType<Props> {
  return lazyComponent<Props>(() => import('./rare-parts.ts').then(pick));
}

export const CommandOutput = rarePart((parts) => parts.CommandOutput);
export const CurrentTodos = rarePart((parts) => parts.CurrentTodos);
export const FailedMessage = rarePart((parts) => parts.FailedMessage);
export const FilesRestoredRow = rarePart((parts) => parts.FilesRestoredRow);
export const HandOverNotice = rarePart((parts) => parts.HandOverNotice);
export const OpenShellButton = rarePart((parts) => parts.OpenShellButton);
export const ResumeButtons = rarePart((parts) => parts.ResumeButtons);
export const RunCard = rarePart((parts) => parts.RunCard);
export const SavedScreen = rarePart((parts) => parts.SavedScreen);
export const SetupEvent = rarePart((parts) => parts.SetupEvent);
export const TakenBack = rarePart((parts) => parts.TakenBack);
export const TodoRow = rarePart((parts) => parts.TodoRow);
export const WaitingMessage = rarePart((parts) => parts.WaitingMessage);

/** An agent's timeline often has these, so they do not wait for the rest. */
export const TurnChangesRow = lazyComponent(() =>
  import('./changes/change-rows.tsx').then((part) => part.TurnChangesRow),
);
