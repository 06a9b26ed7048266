/** The first words of each message that the console writes for a person, to hand something to the agent. */
export const HAND_OVERS = {
  failedCheck: 'A check failed on pull request #',
  reviewComment: 'A reviewer commented on pull request #',
  remoteAhead: "The remote's copy of this branch has commits that this one lacks",
  conflict: 'This branch conflicts with its base branch.',
  ownComments: 'I reviewed the changes. Please address these comments.',
} as const;
export type HandOver = keyof typeof HAND_OVERS;

export function isHandOver(text: string): boolean {
  return Object.values(HAND_OVERS).some((opening) => text.startsWith(opening));
}
