/** The first words of each message that the console writes for a person, to have the agent fix something. */
export const FIX_REQUESTS = {
  failedCheck: 'A check failed on pull request #',
  reviewComment: 'A reviewer commented on pull request #',
  remoteAhead: "The remote's copy of this branch has commits that this one lacks",
  conflict: 'This branch conflicts with its base branch.',
  ownComments: 'I reviewed the changes. Please address these comments.',
} as const;
export type FixRequest = keyof typeof FIX_REQUESTS;

export function isFixRequest(text: string): boolean {
  return Object.values(FIX_REQUESTS).some((opening) => text.startsWith(opening));
}
