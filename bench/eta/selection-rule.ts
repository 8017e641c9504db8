import type { WorkspaceProfile } from './scenarios.js';

/** The state of a workspace that the selection rule reads. */
export interface RankedWorkspace {
  profile: WorkspaceProfile;
  heldCount: number;
  /** A counter's value when the workspace was last given a seat or, if later, began to wait. */
  turn: number;
  /** Tickets with no reservation, in queue order. */
  queue: { priority: number }[];
}

export function isEligible({ profile, heldCount, queue }: RankedWorkspace): boolean {
  return queue.length > 0 && heldCount < (profile.maxSeats ?? Infinity);
}

/** Negative if `left` is served before `right`. Both must be eligible. */
export function compareWorkspaces(left: RankedWorkspace, right: RankedWorkspace): number {
  return (
    Number(right.heldCount < right.profile.guaranteedSeats) -
      Number(left.heldCount < left.profile.guaranteedSeats) ||
    (right.queue[0]?.priority ?? 0) - (left.queue[0]?.priority ?? 0) ||
    left.heldCount * right.profile.weight - right.heldCount * left.profile.weight ||
    left.turn - right.turn
  );
}

/** The workspace that gets the next seat, if any is eligible. */
export function selectWorkspace<Workspace extends RankedWorkspace>(
  workspaces: Workspace[],
): Workspace | undefined {
  let selected: Workspace | undefined;
  for (const workspace of workspaces) {
    if (isEligible(workspace) && (!selected || compareWorkspaces(workspace, selected) < 0))
      selected = workspace;
  }
  return selected;
}
